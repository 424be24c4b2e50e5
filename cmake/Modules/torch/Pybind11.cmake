# Finds pybind11 headers that share their internals with libtorch_python.so.
# pip wheels bundle them; conda installs whichever pybind11 its solver picks.

# pybind11_internals    the key of the internals of torch's pybind11; empty without Python
# pybind11_include_dir  the headers that match it, else the first found, else nothing
# pybind11_mismatch     why those do not match, or nothing
function(_torchext_choose_pybind11)
  _torchext_get_facts(torch_root torch_prefix python_problem python_pybind11_dir)
  set(pybind11_internals "")
  if(NOT python_problem)
    _torchext_fact(pybind11_internals python_pybind11_key)
  endif()
  string(REGEX MATCH "^v([0-9]+)" unused "${pybind11_internals}")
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
  _torchext_set_facts(pybind11_internals pybind11_include_dir pybind11_mismatch)
endfunction()

# pybind11 2 puts the compiler's name and version into its key, so any other compiler
# must claim to be torch's.
function(_torchext_define_pybind11_key target)
  _torchext_get_facts(pybind11_internals)
  if(pybind11_internals MATCHES "^v[0-9]+(_[a-z]+)(_lib[a-z]+)(_cxxabi[0-9]+)$")
    target_compile_definitions(${target} INTERFACE "PYBIND11_COMPILER_TYPE=\"${CMAKE_MATCH_1}\"")
    target_compile_definitions(${target} INTERFACE "PYBIND11_STDLIB=\"${CMAKE_MATCH_2}\"")
    target_compile_definitions(${target} INTERFACE "PYBIND11_BUILD_ABI=\"${CMAKE_MATCH_3}\"")
  endif()
endfunction()

# Stops if the module <target> would be built with the wrong pybind11.
function(_torchext_check_pybind11 target)
  _torchext_get_facts(pybind11_mismatch pybind11_internals torch_build)
  _torchext_link_closure(closure ${target})
  if(NOT pybind11_mismatch OR NOT TorchExtension::python IN_LIST closure)
    return()
  endif()
  # A module that writes its own PyInit_ function does not depend on pybind11's internals.
  _torchext_sources(sources ${target} 1)
  _torchext_search_files(use "(PYBIND11_MODULE|pybind11::|py::)" ${sources})
  if(NOT use)
    return()
  endif()

  string(REGEX MATCH "[0-9]+" needed "${pybind11_internals}")
  set(package "pybind11-abi==${needed}")
  if(needed LESS_EQUAL 5)
    set(package "pybind11=2.13")
  endif()
  _torchext_refuse(
    ${target}
    pybind11-abi
    "torch ${torch_build} uses version ${needed} of pybind11's internals, but ${pybind11_mismatch}.\n"
    "Install a matching pybind11 (conda install \"${package}\"), or pass -Dpybind11_ROOT=<its prefix>."
  )
endfunction()
