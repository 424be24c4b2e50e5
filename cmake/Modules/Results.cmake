# The result variables of find_package, and its components.

# Why the current folder cannot build CUDA, as a finding; nothing if it can.
function(_torchext_cuda_obstacle out language_enabled)
  _torchext_load_facts(
    torch_build
    torch_root
    torch_cuda_version
    cuda_wanted
    cuda_problem
  )
  set(obstacle "${cuda_problem}")
  if(NOT torch_cuda_version)
    set(
      obstacle
      "[cuda-missing]: CUDA is needed, but torch ${torch_build} (${torch_root}) is built without it.\nInstall a CUDA build of torch, or list optional .cu files under CUDA_SOURCES."
    )
  elseif(NOT cuda_wanted)
    set(
      obstacle
      "[cuda-missing]: CUDA is needed, but TORCH_EXTENSION_CUDA is OFF.\nTurn it ON, or list optional .cu files under CUDA_SOURCES."
    )
  elseif(NOT obstacle AND NOT language_enabled)
    string(
      CONCAT obstacle
      "[cuda-missing]: the CUDA language is not enabled in this folder, so CMake would drop its .cu files.\n"
      "Call find_package(TorchExtension) outside any function, in this folder or one above it."
    )
  endif()
  set(${out} "${obstacle}" PARENT_SCOPE)
endfunction()

# Why no Python module can be built, as a finding; nothing if one can.
function(_torchext_python_obstacle out)
  _torchext_load_facts(torch_root python_executable python_include_dir python_problem)
  set(obstacle "")
  if(python_problem)
    set(
      obstacle
      "[torch-mixed]: Python is needed with the torch in ${torch_root}, but ${python_problem}.\nPass -DPython_EXECUTABLE=<the interpreter that has this torch>."
    )
  elseif(NOT TARGET TorchExtension::python)
    set(
      obstacle
      "[python-abi]: ${python_include_dir}/Python.h or torch's libtorch_python.so is missing.\nInstall the development files of ${python_executable} (on Debian: python3-dev)."
    )
  endif()
  set(${out} "${obstacle}" PARENT_SCOPE)
endfunction()

# Sets the caller's result variables, and <out> to why a required component is missing.
function(_torchext_publish_results out)
  _torchext_load_facts(
    torch_root
    torch_version
    torch_cuda_version
    torch_cxx11_abi
    torch_architectures
  )
  list(TRANSFORM torch_architectures REPLACE "^[a-z]+_" "")
  list(REMOVE_DUPLICATES torch_architectures)
  set(TorchExtension_TORCH_ROOT "${torch_root}" PARENT_SCOPE)
  set(TorchExtension_TORCH_VERSION "${torch_version}" PARENT_SCOPE)
  set(TorchExtension_TORCH_CUDA_VERSION "${torch_cuda_version}" PARENT_SCOPE)
  set(TorchExtension_TORCH_CXX11_ABI "${torch_cxx11_abi}" PARENT_SCOPE)
  set(TorchExtension_TORCH_CUDA_ARCHITECTURES "${torch_architectures}" PARENT_SCOPE)

  _torchext_python_obstacle(obstacle_Python)
  _torchext_cuda_obstacle(obstacle_CUDA "${CMAKE_CUDA_COMPILER_LOADED}")
  set(architectures "")
  if(NOT obstacle_CUDA)
    _torchext_requested_architectures(text)
    _torchext_resolve_architectures(codes "${text}" "${text_origin}")
    _torchext_cmake_architectures(architectures ${codes})
    if(NOT codes_problem)
      _torchext_status("GPU architectures ${architectures} (from ${text_origin})")
    elseif(
      text_origin MATCHES "^(TORCH_CUDA_ARCH_LIST|CMAKE_CUDA_ARCHITECTURES)$"
      OR TorchExtension_FIND_REQUIRED_CUDA
    )
      _torchext_fail("TorchExtension ${codes_problem}")
    else()
      # A list from the environment stops only the targets that would use it.
      _torchext_status("${codes_problem}")
    endif()
    # For the user's own CUDA targets.
    _torchext_users_cmake_architectures(replaced)
    set(_torchext_replaced_architectures "${replaced}" PARENT_SCOPE)
    set(_torchext_published_architectures "${architectures}" PARENT_SCOPE)
    set(CMAKE_CUDA_ARCHITECTURES "${architectures}" PARENT_SCOPE)
  endif()
  set(TorchExtension_CUDA_ARCHITECTURES "${architectures}" PARENT_SCOPE)

  foreach(component IN ITEMS CUDA Python)
    set(found TRUE)
    if(obstacle_${component})
      set(found FALSE)
    endif()
    set(TorchExtension_${component}_FOUND ${found} PARENT_SCOPE)
  endforeach()
  set(${out} "" PARENT_SCOPE)
  foreach(component IN LISTS TorchExtension_FIND_COMPONENTS)
    if(NOT component MATCHES "^(CUDA|Python)$")
      set(obstacle_${component} "has no component \"${component}\": its components are CUDA and Python.")
    endif()
    if(obstacle_${component} AND TorchExtension_FIND_REQUIRED_${component})
      set(${out} "TorchExtension ${obstacle_${component}}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
