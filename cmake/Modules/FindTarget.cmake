# Decides which torch is the target, probes it and imports it.

# Sets found_lib_dir and torch_origin from Torch_ROOT, Torch_DIR or the CMAKE_PREFIX_PATH
# variable, or <refusal_out> if one of the first two names no torch.
function(_torchext_named_torch refusal_out)
  set(${refusal_out} "" PARENT_SCOPE)
  foreach(name IN ITEMS Torch_ROOT TORCH_ROOT Torch_DIR)
    _torchext_path_setting(hint ${name})
    if(hint)
      _torchext_torch_libraries_near(found_lib_dir "${hint}")
      set(torch_origin "${hint_origin}")
      if(NOT found_lib_dir)
        set(
          ${refusal_out}
          "found no torch in ${hint} (from ${hint_origin}): there is no lib/libc10.so.\nName a libtorch folder, a conda prefix or a torch package folder."
          PARENT_SCOPE
        )
      endif()
      return(PROPAGATE found_lib_dir torch_origin)
    endif()
  endforeach()
  _torchext_first_torch_libraries(found_lib_dir ${CMAKE_PREFIX_PATH})
  set(torch_origin CMAKE_PREFIX_PATH)
  return(PROPAGATE found_lib_dir torch_origin)
endfunction()

# Sets found_lib_dir, torch_origin and the python_* variables, or refusal.
macro(_torchext_choose_torch_and_interpreter)
  _torchext_named_torch(refusal)
  _torchext_named_interpreter(python)
  _torchext_setting(prefix_path CMAKE_PREFIX_PATH)
  string(REPLACE ":" ";" prefix_path "${prefix_path}")
  _torchext_first_torch_libraries(prefix_path_lib_dir ${prefix_path})
  # An interpreter that was only a default gives way to that of a torch that is named later.
  if(
    python
    AND NOT (python STREQUAL _TORCHEXT_DEFAULT_PYTHON AND found_lib_dir MATCHES "-packages/torch/lib$")
  )
    set(python_is_named TRUE)
  else()
    set(python_is_named FALSE)
    if(NOT found_lib_dir)
      set(found_lib_dir "${prefix_path_lib_dir}")
    endif()
    cmake_path(GET found_lib_dir PARENT_PATH package_dir)
    _torchext_default_interpreter(python "${package_dir}")
  endif()
  _torchext_describe_interpreter("${python}")

  if(NOT found_lib_dir AND python_torch_dir)
    _torchext_torch_libraries_near(found_lib_dir "${python_torch_dir}")
    set(torch_origin "${python_executable}, from ${python_origin}")
  elseif(NOT found_lib_dir)
    set(found_lib_dir "${prefix_path_lib_dir}")
  endif()

  if(NOT refusal AND (NOT found_lib_dir OR (python_is_named AND python_error)))
    if(python_error)
      set(refusal "${python_error}")
    elseif(python_torch_dir)
      set(refusal "the torch package ${python_torch_dir} has no lib/libc10.so")
    else()
      set(refusal "the interpreter ${python_executable} (from ${python_origin}) has none")
    endif()
    string(
      CONCAT refusal
      "found no torch: ${refusal}.\nActivate an environment that has torch, or pass "
      "-DPython_EXECUTABLE=<its interpreter> or -DTorch_ROOT=<a libtorch folder>."
    )
    if(SKBUILD)
      string(
        APPEND refusal
        "\nInstall torch first. If it is installed, this build is isolated from it: pass --no-build-isolation "
        "to pip or uv, or --no-isolation to build."
      )
    endif()
  endif()
endmacro()

# Why the interpreter cannot load what is built, or nothing.
function(_torchext_judge_interpreter out)
  set(problem "${python_error}")
  if(NOT problem AND NOT python_torch_dir)
    set(problem "${python_executable} has no torch")
  elseif(NOT problem)
    _torchext_same_torch(same "${torch_lib_dir}" "${python_torch_dir}/lib")
    if(NOT same)
      set(problem "${python_executable} has another torch, ${python_torch_dir}")
    endif()
  endif()
  set(${out} "${problem}" PARENT_SCOPE)
endfunction()

# Sets <out> to the reason why the package is not found, or to nothing.
function(_torchext_find_torch out)
  set(${out} "" PARENT_SCOPE)
  if(TARGET TorchExtension::torch)
    _torchext_load_facts(torch_lib_dir torch_root)
    _torchext_named_torch(refusal)
    if(found_lib_dir)
      _torchext_same_torch(same "${found_lib_dir}" "${torch_lib_dir}")
      if(NOT same)
        set(
          refusal
          "[torch-mixed]: ${torch_origin} names ${found_lib_dir}, but this build already uses ${torch_root}.\nUse one build folder for each torch."
        )
      endif()
    endif()
  elseif(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(refusal "supports Linux only, but this build is for ${CMAKE_SYSTEM_NAME}.")
  elseif(NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$")
    set(refusal "supports GCC and Clang only, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID}.")
  else()
    _torchext_probe_and_import(refusal)
  endif()
  if(refusal)
    set(${out} "TorchExtension ${refusal}" PARENT_SCOPE)
  endif()
endfunction()

function(_torchext_probe_and_import out)
  _torchext_choose_torch_and_interpreter()
  if(NOT refusal)
    _torchext_switch(cuda_wanted TORCH_EXTENSION_CUDA)
    _torchext_switch(lean_headers TORCH_EXTENSION_LEAN_HEADERS)
    _torchext_store_facts(lean_headers)
    _torchext_torch_layout("${found_lib_dir}")
    _torchext_probe_version()
    _torchext_probe_cuda()
    _torchext_probe_string_abi()
    _torchext_probe_standard()
    _torchext_probe_threading()
    _torchext_judge_torch(refusal)
  endif()
  set(${out} "${refusal}" PARENT_SCOPE)
  if(refusal)
    return()
  endif()

  _torchext_watch_torch("${torch_root}" "${torch_prefix}" "${torch_lib_dir}")
  _torchext_judge_interpreter(python_problem)
  if(python_problem)
    set(python_pybind11_internals "")
  else()
    # A build that reconfigures itself from another shell must find the same torch.
    set(Python_EXECUTABLE "${python_executable}" CACHE FILEPATH "The interpreter whose torch is the target")
    if(NOT python_is_named)
      set_property(CACHE Python_EXECUTABLE PROPERTY VALUE "${python_executable}")
      set(_TORCHEXT_DEFAULT_PYTHON "${python_executable}" CACHE INTERNAL "")
    endif()
  endif()
  _torchext_choose_pybind11("${python_pybind11_internals}")
  _torchext_store_facts(
    torch_root
    torch_prefix
    torch_lib_dir
    torch_version
    torch_build
    torch_cuda_version
    torch_architectures
    torch_cxx11_abi
    torch_standard
    cuda_wanted
    python_executable
    python_version
    python_abi
    python_include_dir
    python_site_dir
    python_pybind11_internals
    python_problem
    pybind11_mismatch
  )

  set(flavour "CPU only")
  if(torch_cuda_version)
    set(flavour "CUDA ${torch_cuda_version}")
  endif()
  _torchext_status("torch ${torch_build} in ${torch_root} (${torch_origin})")
  _torchext_status(
    "  ${flavour}, C++${torch_standard}, _GLIBCXX_USE_CXX11_ABI=${torch_cxx11_abi}, ${torch_threading} threads"
  )
  if(python_problem)
    _torchext_status("no Python: ${python_problem}")
  else()
    _torchext_status("Python ${python_version}, pybind11 internals ${python_pybind11_internals}")
  endif()
  _torchext_import_torch()
  _torchext_import_python()
endfunction()
