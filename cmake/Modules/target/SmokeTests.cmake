# The tests <name>.load, <name>.cuda and <name>.test.

# Sets <out> to the start of a command that loads <target> in a fresh process: through
# Python if the interpreter has this torch, else through a small program.
function(_torchext_test_driver out target)
  _torchext_get_facts(python_problem python_executable torch_root)
  set(tool "$<TARGET_FILE:TorchExtension::torchext>")
  if(python_problem)
    if(NOT TARGET torchext_smoke_test)
      _torchext_package_file(source runtime/smoke_test.cpp)
      add_executable(torchext_smoke_test EXCLUDE_FROM_ALL "${source}")
      set_property(TARGET torchext_smoke_test PROPERTY CXX_SCAN_FOR_MODULES FALSE)
      target_link_libraries(torchext_smoke_test PRIVATE TorchExtension::torch ${CMAKE_DL_LIBS})
    endif()
    set(driver "$<TARGET_FILE:torchext_smoke_test>" "${tool}" "${torch_root}")
  else()
    _torchext_package_file(script runtime/smoke_test.py)
    _torchext_property(kind ${target} _TORCHEXT_KIND)
    _torchext_property(loader ${target} _TORCHEXT_LOADER)
    set(driver "${python_executable}" -B "${script}" --kind=${kind})
    list(APPEND driver "--loader=${loader}" "--name=$<TARGET_FILE_BASE_NAME:${target}>" "--tool=${tool}")
  endif()
  set(${out} ${driver} "$<TARGET_FILE:${target}>" PARENT_SCOPE)
endfunction()

function(_torchext_add_cuda_test target)
  _torchext_property(has_test ${target} _TORCHEXT_HAS_CUDA_TEST)
  if(has_test)
    return()
  endif()
  _torchext_test_driver(driver ${target})
  # The driver runs the smoke kernel, then the rest of the command with the GPU's capability appended.
  add_test(
    NAME ${target}.cuda
    COMMAND
      ${driver} cuda "$<TARGET_FILE:TorchExtension::torchext>" check-kernels
      "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},_TORCHEXT_KERNEL_FILES>>" --gpu
    COMMAND_EXPAND_LISTS
  )
  set_tests_properties(${target}.cuda PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
  set_property(TARGET ${target} PROPERTY _TORCHEXT_HAS_CUDA_TEST TRUE)
endfunction()

# Adds <name>.cuda now if the target surely has kernels, since a test belongs to the folder that adds it.
function(_torchext_add_cuda_test_if_certain target)
  _torchext_property(tested ${target} _TORCHEXT_TESTED)
  _torchext_property(has_test ${target} _TORCHEXT_HAS_CUDA_TEST)
  if(NOT tested OR has_test OR NOT CMAKE_CUDA_COMPILER_LOADED)
    return()
  endif()
  _torchext_embedded_libraries(libraries ${target})
  _torchext_select(with_kernels "${target};${libraries}" _torchext_cuda_sources "")
  if(NOT with_kernels STREQUAL "")
    _torchext_add_cuda_test(${target})
  endif()
endfunction()

function(_torchext_add_tests target ops user_test)
  foreach(op IN LISTS ops)
    if(NOT op MATCHES "^[A-Za-z_][A-Za-z0-9_]*::[A-Za-z0-9_.]+$")
      _torchext_fail(
        "torch_add_extension(${target}): OPS holds \"${op}\", which is not of the form namespace::op."
      )
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY _TORCHEXT_TESTED TRUE)
  _torchext_test_driver(driver ${target})
  add_test(NAME ${target}.load COMMAND ${driver} load ${ops})

  # Now if that is known, so that set_tests_properties can follow the call.
  _torchext_add_cuda_test_if_certain(${target})

  if(NOT user_test)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH user_test NORMALIZE)
  if(NOT EXISTS "${user_test}")
    _torchext_fail("torch_add_extension(${target}): the TEST file ${user_test} does not exist.")
  endif()
  _torchext_get_facts(python_problem)
  if(python_problem)
    add_test(
      NAME ${target}.test
      COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: it needs Python with this torch, but ${python_problem}"
    )
    set_tests_properties(${target}.test PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
  else()
    _torchext_package_file(script runtime/run_user_test.py)
    list(GET driver 0 python)
    add_test(
      NAME ${target}.test
      COMMAND "${python}" -B "${script}" "$<TARGET_FILE:${target}>" "${user_test}"
    )
    set_tests_properties(${target}.test PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

# Builds the smoke kernel into <target>. The kernels of <shared library>... are checked along with its own.
function(_torchext_add_smoke_kernel target)
  _torchext_add_runtime_source(source ${target} smoke_kernel.cu)
  _torchext_property(wanted ${target} _TORCHEXT_WANTED)
  set_property(TARGET ${target} PROPERTY _TORCHEXT_CODES "${wanted}")
  foreach(library IN LISTS target ARGN)
    set_property(TARGET ${target} APPEND PROPERTY _TORCHEXT_KERNEL_FILES "$<TARGET_FILE:${library}>")
  endforeach()
  _torchext_add_cuda_test(${target})
endfunction()

# Builds the programs that <target>'s tests run, if the project runs tests.
function(_torchext_finish_tests target)
  _torchext_property(tested ${target} _TORCHEXT_TESTED)
  _torchext_folder_variable(testing ${target} CMAKE_TESTING_ENABLED)
  if(tested AND (testing OR CMAKE_TESTING_ENABLED) AND TARGET torchext_smoke_test)
    set_property(TARGET torchext_smoke_test PROPERTY EXCLUDE_FROM_ALL FALSE)
  endif()
endfunction()
