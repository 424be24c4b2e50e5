# torch_add_extension(<name>
#   [PYTHON_MODULE [USE_SABI <python>]] [STABLE_ABI <oldest torch>]
#   SOURCES <file>... [CUDA_SOURCES <file>...] [CUDA_DEFINITIONS <macro>...]
#   [CUDA_ARCHITECTURES <arch>...] [OPS <namespace::op>...] [TEST <file.py>]
#   [DESTINATION <dir>] [NO_LOADER] [NO_TESTS])
#
# Builds lib<name>.so with a fingerprint, its loader <name>.py, and its tests. See docs/cmake.md.
function(torch_add_extension name)
  set(switches PYTHON_MODULE NO_LOADER NO_TESTS)
  set(values USE_SABI STABLE_ABI TEST DESTINATION)
  set(
    lists
    SOURCES
    CUDA_SOURCES
    CUDA_DEFINITIONS
    CUDA_ARCHITECTURES
    OPS
  )
  cmake_parse_arguments(PARSE_ARGV 1 arg "${switches}" "${values}" "${lists}")
  _torchext_check_arguments(torch_add_extension ${name} "${switches};${values};${lists}" "${ARGV}")
  if(DEFINED arg_USE_SABI AND NOT arg_PYTHON_MODULE)
    _torchext_fail(
      "torch_add_extension(${name}): USE_SABI needs PYTHON_MODULE. An op library is free of Python already."
    )
  elseif(arg_NO_TESTS AND arg_TEST)
    _torchext_fail("torch_add_extension(${name}): TEST would never run under NO_TESTS. Remove one of them.")
  endif()

  if(arg_PYTHON_MODULE)
    add_library(${name} MODULE)
    _torchext_set_up_target(${name} module)
    _torchext_set_up_python_module(${name} "${arg_USE_SABI}")
  else()
    add_library(${name} SHARED)
    _torchext_set_up_target(${name} ops)
    # A program that links it needs its registrations, though it may use no symbol.
    target_link_options(${name} INTERFACE "$<HOST_LINK:LINKER:--no-as-needed>")
  endif()
  _torchext_enable_c_for(${name})
  # Every package calls its library lib_C.so; with a SONAME, one could stand in for another.
  set_property(TARGET ${name} PROPERTY NO_SONAME TRUE)
  target_compile_definitions(${name} PRIVATE "TORCH_EXTENSION_NAME=$<TARGET_FILE_BASE_NAME:${name}>")

  _torchext_add_loader(${name} ${arg_NO_LOADER})
  if(NOT arg_NO_TESTS)
    _torchext_add_tests(${name} "${arg_OPS}" "${arg_TEST}")
  endif()
  if(DEFINED arg_DESTINATION)
    _torchext_install(${name} "${arg_DESTINATION}")
  endif()
endfunction()

function(_torchext_set_up_python_module name limited_api)
  _torchext_python_obstacle(obstacle)
  if(obstacle)
    _torchext_fail("${name} ${obstacle}")
  endif()
  _torchext_property(stable_abi ${name} _TORCHEXT_STABLE_ABI)
  if(limited_api STREQUAL "" AND stable_abi)
    return() # libtorch_python.so has no stable part.
  elseif(limited_api STREQUAL "")
    set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES TorchExtension::python)
    return()
  endif()

  # libtorch_python.so is tied to one Python version, so it is not linked.
  _torchext_load_facts(python_version python_executable)
  if(
    NOT limited_api MATCHES "^3\\.[0-9]+$"
    OR limited_api VERSION_LESS 3.2
    OR limited_api VERSION_GREATER python_version
  )
    _torchext_fail(
      "${name} [python-abi]: USE_SABI is ${limited_api}, but ${python_executable} is Python ${python_version}.\n"
      "Give a version from 3.2 to ${python_version}."
    )
  endif()
  string(SUBSTRING "${limited_api}" 2 -1 minor)
  math(EXPR hex_version "(3 << 24) | (${minor} << 16)" OUTPUT_FORMAT HEXADECIMAL)
  target_compile_definitions(${name} PRIVATE Py_LIMITED_API=${hex_version})
  set_property(TARGET ${name} PROPERTY _TORCHEXT_LIMITED_API ${limited_api})
endfunction()
