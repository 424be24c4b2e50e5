# Chooses the Python interpreter and asks it, once, where its torch is.
# FindPython starts it a dozen times, which alone would double a CPU configure.

# The interpreter of the environment that holds <torch_dir> (which may be empty),
# else of the active environment.
function(_torchext_default_interpreter out torch_dir)
  set(prefixes "")
  if(torch_dir MATCHES "^(.*)/lib(64)?/python[^/]+/(site|dist)-packages/torch$")
    list(APPEND prefixes "${CMAKE_MATCH_1}")
  endif()
  list(APPEND prefixes ${Python_ROOT_DIR} $ENV{VIRTUAL_ENV} $ENV{CONDA_PREFIX})
  list(TRANSFORM prefixes APPEND /bin)
  find_program(
    _torchext_python
    NAMES python python3
    NAMES_PER_DIR
    PATHS ${prefixes}
    ENV PATH
    NO_DEFAULT_PATH
    NO_CMAKE_FIND_ROOT_PATH
    NO_CACHE
  )
  set(${out} "${_torchext_python}" PARENT_SCOPE)
  set(${out}_origin "the active environment" PARENT_SCOPE)
endfunction()

# Sets python_<key> for each key that scripts/describe_interpreter.py prints. They are empty if
# python_error is not.
function(_torchext_describe_interpreter python)
  set(python_error "")
  set(description "")
  if(python)
    _torchext_package_file(script scripts/describe_interpreter.py)
    execute_process(
      COMMAND "${python}" "${script}"
      RESULT_VARIABLE status
      OUTPUT_VARIABLE output
      ERROR_VARIABLE errors
    )
    # Start-up hooks may print too.
    string(REGEX MATCH "{\"executable\"[^\n]*}" description "${output}")
    if(NOT status EQUAL 0 OR NOT description)
      string(STRIP "the interpreter ${python} does not run (${status}) ${errors}" python_error)
    endif()
  else()
    set(python_error "there is no Python interpreter on PATH")
  endif()

  set(keys "executable;version;abi;include_dir;site_dir;torch_dir;pybind11_dir;pybind11_key;nvccs")
  foreach(key IN LISTS keys)
    set(python_${key} "")
    if(NOT python_error)
      string(JSON python_${key} GET "${description}" ${key})
    endif()
  endforeach()
  _torchext_set_facts(python_executable python_version python_abi python_include_dir)
  _torchext_set_facts(python_site_dir python_torch_dir python_pybind11_dir python_pybind11_key)
  _torchext_set_facts(python_error python_nvccs)
endfunction()

# python_problem: why the interpreter cannot load what is built, or nothing.
function(_torchext_judge_interpreter)
  _torchext_get_facts(python_error python_executable python_torch_dir torch_lib_dir)
  set(python_problem "${python_error}")
  if(NOT python_problem AND NOT python_torch_dir)
    set(python_problem "${python_executable} has no torch")
  elseif(NOT python_problem)
    _torchext_same_torch(same "${torch_lib_dir}" "${python_torch_dir}/lib")
    if(NOT same)
      set(python_problem "${python_executable} has another torch, ${python_torch_dir}")
    endif()
  endif()
  _torchext_set_facts(python_problem)
endfunction()

# A build that reconfigures itself from another shell must find the same torch.
function(_torchext_remember_interpreter is_named)
  _torchext_get_facts(python_problem python_executable)
  if(NOT python_problem)
    set(Python_EXECUTABLE "${python_executable}" CACHE FILEPATH "The interpreter whose torch is the target")
    if(NOT is_named)
      set_property(CACHE Python_EXECUTABLE PROPERTY VALUE "${python_executable}")
      set(_TORCHEXT_DEFAULT_PYTHON "${python_executable}" CACHE INTERNAL "")
    endif()
  endif()
endfunction()
