# Decides which torch is the target, probes it and imports it.

# Sets the facts about torch and Python, and imports their targets. Sets <out> to the reason why the
# package is not found, or to nothing.
function(_torchext_find_torch out)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(${out} "supports Linux only, but this build is for ${CMAKE_SYSTEM_NAME}.")
  elseif(NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$")
    set(${out} "supports GCC and Clang only, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID}.")
  else()
    _torchext_choose_torch(found)
    set(${out} "${found_refusal}")
  endif()
  if(NOT ${out})
    _torchext_read_switches()
    _torchext_probe_torch("${found}")
    _torchext_judge_torch(${out})
  endif()
  if(${out})
    return(PROPAGATE ${out})
  endif()

  _torchext_judge_interpreter()
  _torchext_get_facts(torch_root torch_prefix torch_lib_dir)
  _torchext_watch_torch("${torch_root}" "${torch_prefix}" "${torch_lib_dir}")
  _torchext_remember_interpreter(${found_python_is_named})
  _torchext_choose_pybind11()
  _torchext_print_torch("${found_origin}")
  _torchext_import_torch()
  _torchext_import_python()
  return(PROPAGATE ${out})
endfunction()

# Chooses and describes the interpreter, and sets what _torchext_named_torch does for the torch to
# use. <out>_python_is_named says whether the user chose that interpreter.
function(_torchext_choose_torch out)
  _torchext_named_torch(${out})
  set(python_origin Python3_EXECUTABLE)
  if(Python_EXECUTABLE)
    set(python_origin Python_EXECUTABLE)
  endif()
  set(python "${${python_origin}}")
  _torchext_setting(prefix_path CMAKE_PREFIX_PATH)
  string(REPLACE ":" ";" prefix_path "${prefix_path}")
  _torchext_torch_libraries_near(on_prefix_path ${prefix_path})
  # An interpreter that was only a default gives way to that of a torch that is named later.
  set(${out}_python_is_named TRUE)
  if(NOT python OR (python STREQUAL _TORCHEXT_DEFAULT_PYTHON AND ${out} MATCHES "-packages/torch/lib$"))
    set(${out}_python_is_named FALSE)
    if(NOT ${out})
      set(${out} "${on_prefix_path}")
    endif()
    cmake_path(GET ${out} PARENT_PATH package_dir)
    _torchext_default_interpreter(python "${package_dir}")
  endif()
  _torchext_describe_interpreter("${python}")

  _torchext_get_facts(python_error python_executable python_torch_dir)
  if(NOT ${out} AND python_torch_dir)
    _torchext_torch_libraries_near(${out} "${python_torch_dir}")
    set(${out}_origin "${python_executable}, from ${python_origin}")
  elseif(NOT ${out})
    set(${out} "${on_prefix_path}")
  endif()
  if(NOT ${out}_refusal AND (NOT ${out} OR (${out}_python_is_named AND python_error)))
    _torchext_explain_missing_torch(${out}_refusal "${python_origin}")
  endif()
  return(PROPAGATE ${out} ${out}_origin ${out}_refusal ${out}_python_is_named)
endfunction()

# Why no torch was found, and what to do. <python_origin> says what named the interpreter.
function(_torchext_explain_missing_torch out python_origin)
  _torchext_get_facts(python_error python_executable python_torch_dir)
  set(cause "the interpreter ${python_executable} (from ${python_origin}) has none")
  if(python_error)
    set(cause "${python_error}")
  elseif(python_torch_dir)
    set(cause "the torch package ${python_torch_dir} has no lib/libc10.so")
  endif()
  set(
    fix
    "Activate an environment that has torch, or pass -DPython_EXECUTABLE=<its interpreter> or -DTorch_ROOT=<a libtorch folder>."
  )
  if(SKBUILD)
    string(
      CONCAT fix
      "Install torch first. If it is installed, this build is isolated from it: pass --no-build-isolation "
      "to pip or uv, or --no-isolation to build."
    )
  endif()
  set(refusal "[torch-missing]: found no torch: ${cause}.\n${fix}")
  set(${out} "${refusal}" PARENT_SCOPE)
endfunction()

function(_torchext_print_torch origin)
  _torchext_get_facts(torch_build torch_root torch_cuda_version torch_standard)
  _torchext_get_facts(torch_cxx11_abi torch_threading python_problem python_version)
  _torchext_get_facts(pybind11_internals)
  set(flavour "CPU only")
  if(torch_cuda_version)
    set(flavour "CUDA ${torch_cuda_version}")
  endif()
  _torchext_status("torch ${torch_build} in ${torch_root} (${origin})")
  _torchext_status(
    "  ${flavour}, C++${torch_standard}, _GLIBCXX_USE_CXX11_ABI=${torch_cxx11_abi}, ${torch_threading} threads"
  )
  if(python_problem)
    _torchext_status("no Python: ${python_problem}")
  else()
    _torchext_status("Python ${python_version}, pybind11 internals ${pybind11_internals}")
  endif()
endfunction()

# For a later find_package of this build: sets <out> to a refusal if it names another torch.
function(_torchext_check_same_torch out)
  _torchext_get_facts(torch_lib_dir torch_root)
  _torchext_named_torch(named)
  set(${out} "${named_refusal}")
  if(named)
    _torchext_same_torch(same "${named}" "${torch_lib_dir}")
    if(NOT same)
      set(
        ${out}
        "[torch-mixed]: ${named_origin} names ${named}, but this build already uses ${torch_root}.\nUse one build folder for each torch."
      )
    endif()
  endif()
  return(PROPAGATE ${out})
endfunction()
