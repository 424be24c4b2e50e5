# Chooses the Python interpreter and asks it, once, where its torch is.
# FindPython starts it a dozen times, which alone would double a CPU configure.

# Sets <out> to the interpreter that the user named, if any, and <out>_origin.
function(_torchext_named_interpreter out)
  set(${out} "" PARENT_SCOPE)
  foreach(name IN ITEMS Python_EXECUTABLE Python3_EXECUTABLE)
    if(${name})
      set(${out} "${${name}}" PARENT_SCOPE)
      set(${out}_origin ${name} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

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

# Sets python_<key> for each key that scripts/describe_interpreter.py prints, or python_error.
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

  foreach(
    key
    IN
    ITEMS executable version abi include_dir site_dir torch_dir pybind11_dir pybind11_internals
  )
    set(value "")
    if(NOT python_error)
      string(JSON value GET "${description}" ${key})
    endif()
    set(python_${key} "${value}" PARENT_SCOPE)
  endforeach()
  return(PROPAGATE python_error)
endfunction()
