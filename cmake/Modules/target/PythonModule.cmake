# PYTHON_MODULE, and USE_SABI <oldest Python>.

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
  _torchext_get_facts(python_version python_executable)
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
