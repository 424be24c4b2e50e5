# torch_add_cuda_sources(<target> CUDA_ARCHITECTURES <arch>... SOURCES <file>...
#   [MIN_CUDA <version>] [DEFINITIONS <macro>...])
#
# Adds kernels that are written for some GPUs only to a target of torch_add_*. See docs/cmake.md.
#
#   CUDA_ARCHITECTURES  the sources are built for those of these that the target is built for
#   MIN_CUDA            an older toolkit leaves them out
#   DEFINITIONS         defined for the whole target if they are built
function(torch_add_cuda_sources target)
  set(lists CUDA_ARCHITECTURES SOURCES DEFINITIONS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" MIN_CUDA "${lists}")
  _torchext_check_arguments("torch_add_cuda_sources(${target})" arg "${lists};MIN_CUDA" "${ARGV}")
  set(kind "")
  if(TARGET ${target})
    _torchext_property(kind ${target} _TORCHEXT_KIND)
  endif()
  if(NOT kind)
    _torchext_fail(
      "torch_add_cuda_sources(${target}): that is not a target of torch_add_extension or torch_add_library."
    )
  elseif("${arg_CUDA_ARCHITECTURES}" STREQUAL "")
    _torchext_fail("torch_add_cuda_sources(${target}): CUDA_ARCHITECTURES needs at least one architecture.")
  elseif(DEFINED arg_MIN_CUDA AND NOT arg_MIN_CUDA MATCHES "^[0-9]+(\\.[0-9]+)*$")
    _torchext_fail(
      "torch_add_cuda_sources(${target}): MIN_CUDA is \"${arg_MIN_CUDA}\", not a version such as 12.8."
    )
  endif()

  _torchext_builds_optional_cuda(builds ${target})
  if(NOT builds)
    return()
  endif()
  _torchext_require_architectures(
    offered
    ${target}
    "${arg_CUDA_ARCHITECTURES}"
    torch_add_cuda_sources
    ANY_TOOLKIT
  )
  _torchext_get_facts(toolkit_version)
  if(toolkit_version VERSION_LESS arg_MIN_CUDA)
    list(JOIN arg_SOURCES " " label)
    message(
      STATUS
      "${target}: ${label} left out: CUDA ${toolkit_version} is older than MIN_CUDA ${arg_MIN_CUDA}"
    )
    return()
  endif()
  _torchext_add_part(${target} "${arg_SOURCES}" "${offered}" "${arg_DEFINITIONS}")
endfunction()
