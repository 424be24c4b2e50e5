# torch_add_library(<name> [STATIC|OBJECT|SHARED] [STABLE_ABI <oldest torch>]
#   SOURCES <file>... [CUDA_SOURCES <file>...] [CUDA_DEFINITIONS <macro>...] [DESTINATION <dir>])
#
# Code that extensions share, built with an extension's flags. Its op registrations survive linking.
# The default is STATIC, and the keywords are as for torch_add_extension. See docs/cmake.md.
function(torch_add_library name)
  set(types STATIC OBJECT SHARED)
  set(lists SOURCES CUDA_SOURCES CUDA_DEFINITIONS)
  set(values STABLE_ABI DESTINATION)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${types}" "${values}" "${lists}")
  _torchext_check_arguments("torch_add_library(${name})" arg "${types};${values};${lists}" "${ARGV}")

  set(type "")
  foreach(candidate IN LISTS types)
    if(arg_${candidate} AND type)
      _torchext_fail(
        "torch_add_library(${name}): give one of STATIC, OBJECT and SHARED, not ${type} and ${candidate}."
      )
    elseif(arg_${candidate})
      set(type ${candidate})
    endif()
  endforeach()
  if(NOT type)
    set(type STATIC)
  endif()

  add_library(${name} ${type})
  _torchext_start_target(${name} library arg)
  _torchext_enable_c_for(${name})
  if(type STREQUAL "SHARED")
    target_link_options(${name} INTERFACE "$<HOST_LINK:LINKER:--no-as-needed>")
  elseif(type STREQUAL "STATIC")
    _torchext_keep_archive(${name})
  else()
    _torchext_keep_objects(${name} ${name})
  endif()
  if(DEFINED arg_DESTINATION)
    _torchext_install(${name} "${arg_DESTINATION}")
  endif()
endfunction()
