# Finds pybind11 headers that share their internals with libtorch_python.so.
# pip wheels bundle them; conda installs whichever pybind11 its solver picks.

# Sets
#   pybind11_include_dir  the matching headers, else the first found, else nothing
#   pybind11_mismatch     why those do not match <internals>, or nothing
function(_torchext_choose_pybind11 internals)
  string(REGEX MATCH "^v([0-9]+)" unused "${internals}")
  set(needed "${CMAKE_MATCH_1}")
  set(pybind11_include_dir "")
  set(pybind11_mismatch "there are no pybind11 headers")
  foreach(base IN ITEMS "${torch_root}" "${pybind11_ROOT}" "${torch_prefix}" "${python_pybind11_dir}")
    set(header "${base}/include/pybind11/detail/internals.h")
    if(NOT base OR NOT EXISTS "${header}")
      continue()
    endif()
    # pybind11 2 chooses between two versions by Python's.
    file(STRINGS "${header}" definitions REGEX "define PYBIND11_INTERNALS_VERSION +[0-9]+")
    string(REGEX MATCHALL "[0-9]+(;|$)" versions "${definitions}")
    set(versions ${versions})
    if(NOT needed OR needed IN_LIST versions)
      set(pybind11_include_dir "${base}/include")
      set(pybind11_mismatch "")
      break()
    elseif(NOT pybind11_include_dir)
      set(pybind11_include_dir "${base}/include")
      list(JOIN versions " or " versions)
      set(pybind11_mismatch "the headers in ${base}/include have version ${versions}")
    endif()
  endforeach()
  return(PROPAGATE pybind11_include_dir pybind11_mismatch)
endfunction()

# pybind11 2 puts the compiler's name and version into its key, so any other compiler
# must claim to be torch's.
function(_torchext_pybind11_definitions out internals)
  set(${out} "" PARENT_SCOPE)
  if(internals MATCHES "^v[0-9]+(_[a-z]+)(_lib[a-z]+)(_cxxabi[0-9]+)$")
    set(
      ${out}
      "PYBIND11_COMPILER_TYPE=\"${CMAKE_MATCH_1}\""
      "PYBIND11_STDLIB=\"${CMAKE_MATCH_2}\""
      "PYBIND11_BUILD_ABI=\"${CMAKE_MATCH_3}\""
      PARENT_SCOPE
    )
  endif()
endfunction()

# Stops if the module <target> would be built with the wrong pybind11.
function(_torchext_check_pybind11 target)
  _torchext_load_facts(pybind11_mismatch python_pybind11_internals torch_build)
  if(NOT pybind11_mismatch)
    return()
  endif()
  # A module that writes its own PyInit_ function does not depend on pybind11's internals.
  _torchext_sources(sources ${target} 1)
  _torchext_search_files(use "(PYBIND11_MODULE|pybind11::|py::)" ${sources})
  if(NOT use)
    return()
  endif()

  string(REGEX MATCH "[0-9]+" needed "${python_pybind11_internals}")
  set(package "pybind11-abi==${needed}")
  if(needed LESS_EQUAL 5)
    set(package "pybind11=2.13")
  endif()
  _torchext_finding(
    finding
    pybind11-abi
    "torch ${torch_build} uses version ${needed} of pybind11's internals, but ${pybind11_mismatch}.\n"
    "Install a matching pybind11 (conda install \"${package}\"), or pass -Dpybind11_ROOT=<its prefix>."
  )
  if(finding)
    _torchext_fail("${target} ${finding}")
  endif()
endfunction()
