# torch_add_cuda_sources(<target> CUDA_ARCHITECTURES <arch>... SOURCES <file>...
#   [MIN_CUDA <version>] [DEFINITIONS <macro>...])
#
# Kernels for some GPUs only. See docs/cmake.md.
function(torch_add_cuda_sources target)
  set(lists CUDA_ARCHITECTURES SOURCES DEFINITIONS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" MIN_CUDA "${lists}")
  _torchext_check_arguments(torch_add_cuda_sources ${target} "${lists};MIN_CUDA" "${ARGV}")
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
  _torchext_resolve_architectures(offered "${arg_CUDA_ARCHITECTURES}" "torch_add_cuda_sources" ANY_TOOLKIT)
  if(offered_problem)
    _torchext_fail("${target} ${offered_problem}")
  endif()
  _torchext_load_facts(toolkit_version)
  list(JOIN arg_SOURCES " " label)
  if(toolkit_version VERSION_LESS arg_MIN_CUDA)
    message(
      STATUS
      "${target}: ${label} left out: CUDA ${toolkit_version} is older than MIN_CUDA ${arg_MIN_CUDA}"
    )
    return()
  endif()

  # Architectures belong to a target, so these sources need one of their own: a part.
  # It is built only if _torchext_attach_part finds architectures in common.
  _torchext_property(parts ${target} _TORCHEXT_PARTS)
  list(LENGTH parts index)
  set(part ${target}_cuda_part${index})
  add_library(${part} OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES})
  set_target_properties(${part} PROPERTIES CUDA_ARCHITECTURES OFF _TORCHEXT_KIND part)
  set_property(TARGET ${part} PROPERTY _TORCHEXT_LABEL "${label}")
  set_property(TARGET ${part} PROPERTY _TORCHEXT_OFFERED "${offered}")
  set_property(TARGET ${part} PROPERTY _TORCHEXT_DEFINITIONS "${arg_DEFINITIONS}")
  set_property(TARGET ${target} APPEND PROPERTY _TORCHEXT_PARTS ${part})
endfunction()

# Builds <part> into <target> if it has any of <wanted>, and sets <out> to its architectures.
function(_torchext_attach_part out target part wanted)
  _torchext_load_facts(toolkit_version toolkit_architectures)
  _torchext_property(offered ${part} _TORCHEXT_OFFERED)
  _torchext_property(label ${part} _TORCHEXT_LABEL)
  _torchext_common_architectures(codes "${offered}" "${wanted}")
  set(${out} "${codes}" PARENT_SCOPE)
  if(NOT codes)
    _torchext_dotted_architectures(offered ${offered})
    _torchext_dotted_architectures(wanted ${wanted})
    message(
      STATUS
      "${target}: ${label} left out: written for ${offered}, and the target is built for ${wanted}"
    )
    set_property(TARGET ${part} PROPERTY EXPORT_COMPILE_COMMANDS FALSE)
    return()
  endif()
  _torchext_judge_architectures(problem "${codes}" "${toolkit_architectures}")
  if(problem)
    _torchext_dotted_architectures(choices ${toolkit_architectures})
    _torchext_fail(
      "${target} [gpu-arch]: ${label} ${problem}.\nSet MIN_CUDA, or choose among those of CUDA ${toolkit_version}: ${choices}"
    )
  endif()

  _torchext_cmake_architectures(architectures ${codes})
  message(STATUS "${target}: ${label} built for ${architectures}")
  set_property(TARGET ${part} PROPERTY CUDA_ARCHITECTURES "${architectures}")
  set_property(TARGET ${part} PROPERTY _TORCHEXT_CODES "${codes}")
  _torchext_property(definitions ${part} _TORCHEXT_DEFINITIONS)
  _torchext_define(${target} ${definitions})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    _torchext_keep_objects(${target} ${part})
    add_dependencies(${target} ${part})
  else()
    target_sources(${target} PRIVATE "$<TARGET_OBJECTS:${part}>")
  endif()
endfunction()

# Gives <part> the settings that <target> ended up with.
function(_torchext_mirror_settings target part)
  set(
    names
    COMPILE_DEFINITIONS
    COMPILE_OPTIONS
    COMPILE_FLAGS
    COMPILE_FEATURES
    COMPILE_WARNING_AS_ERROR
    INCLUDE_DIRECTORIES
    RULE_LAUNCH_COMPILE
  )
  list(APPEND names LINK_LIBRARIES POSITION_INDEPENDENT_CODE VISIBILITY_INLINES_HIDDEN _TORCHEXT_NO_DEFAULTS)
  foreach(language IN ITEMS C CXX CUDA)
    list(
      APPEND names
      ${language}_STANDARD
      ${language}_EXTENSIONS
      ${language}_VISIBILITY_PRESET
      ${language}_COMPILER_LAUNCHER
    )
  endforeach()
  # One device link serves one list of architectures; any other part is compiled whole.
  _torchext_property(target_codes ${target} _TORCHEXT_WANTED)
  _torchext_property(part_codes ${part} _TORCHEXT_CODES)
  set_property(TARGET ${part} PROPERTY CUDA_SEPARABLE_COMPILATION)
  set_property(TARGET ${part} PROPERTY INTERPROCEDURAL_OPTIMIZATION FALSE)
  if(part_codes STREQUAL target_codes)
    list(APPEND names CUDA_SEPARABLE_COMPILATION)
  endif()
  foreach(name IN LISTS names)
    _torchext_property(value ${target} ${name})
    set_property(TARGET ${part} PROPERTY ${name} ${value})
  endforeach()

  # The target's generated headers must exist before the part is compiled.
  _torchext_property(dependencies ${target} MANUALLY_ADDED_DEPENDENCIES)
  list(FILTER dependencies EXCLUDE REGEX "_cuda_part[0-9]+$")
  if(dependencies)
    add_dependencies(${part} ${dependencies})
  endif()
  _torchext_sources(headers ${target} 0)
  list(FILTER headers INCLUDE REGEX "\\.(h|hh|hpp|cuh|inc|inl)$")
  target_sources(${part} PRIVATE ${headers})
endfunction()
