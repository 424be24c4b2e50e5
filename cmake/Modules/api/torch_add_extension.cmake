# torch_add_extension(<name>
#   [PYTHON_MODULE [USE_SABI <python>]] [STABLE_ABI <oldest torch>]
#   SOURCES <file>... [CUDA_SOURCES <file>...] [CUDA_DEFINITIONS <macro>...]
#   [CUDA_ARCHITECTURES <arch>...] [OPS <namespace::op>...] [TEST <file.py>]
#   [DESTINATION <dir>] [NO_LOADER] [NO_TESTS])
#
# Builds lib<name>.so with a fingerprint, its loader <name>.py, and its tests. See docs/cmake.md.
#
#   PYTHON_MODULE       a module that Python imports; without it, a library of ops
#   USE_SABI            the module uses only the stable ABI of this Python
#   STABLE_ABI          the library runs on this torch and every later one
#   CUDA_SOURCES        built if torch has CUDA; CUDA_DEFINITIONS are then defined
#   CUDA_ARCHITECTURES  in place of the project's list
#   OPS, TEST           ops that <name>.load must find, and the file that <name>.test runs
#   DESTINATION         where the library and its loader are installed
function(torch_add_extension name)
  set(switches PYTHON_MODULE NO_LOADER NO_TESTS)
  set(values USE_SABI STABLE_ABI TEST DESTINATION)
  set(lists SOURCES CUDA_SOURCES CUDA_DEFINITIONS)
  list(APPEND lists CUDA_ARCHITECTURES OPS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${switches}" "${values}" "${lists}")
  _torchext_check_arguments("torch_add_extension(${name})" arg "${switches};${values};${lists}" "${ARGV}")
  if(DEFINED arg_USE_SABI AND NOT arg_PYTHON_MODULE)
    _torchext_fail(
      "torch_add_extension(${name}): USE_SABI needs PYTHON_MODULE. An op library is free of Python already."
    )
  elseif(arg_NO_TESTS AND arg_TEST)
    _torchext_fail("torch_add_extension(${name}): TEST would never run under NO_TESTS. Remove one of them.")
  endif()

  if(arg_PYTHON_MODULE)
    add_library(${name} MODULE)
    _torchext_start_target(${name} module arg)
    _torchext_set_up_python_module(${name} "${arg_USE_SABI}")
  else()
    add_library(${name} SHARED)
    _torchext_start_target(${name} ops arg)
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
