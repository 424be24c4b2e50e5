# The results of find_package(TorchExtension), in the caller's scope. See docs/cmake.md.
#
#   TorchExtension_TORCH_ROOT, _TORCH_VERSION, _TORCH_CUDA_VERSION, _TORCH_CXX11_ABI
#   TorchExtension_TORCH_CUDA_ARCHITECTURES  those that torch is built for
#   TorchExtension_CUDA_ARCHITECTURES        those of this build; also CMAKE_CUDA_ARCHITECTURES
#   TorchExtension_CUDA_FOUND, TorchExtension_Python_FOUND

# Sets the caller's result variables, and <out> to why a required component is missing.
function(_torchext_publish_results out)
  _torchext_get_facts(torch_root torch_version torch_cuda_version torch_cxx11_abi)
  _torchext_get_facts(torch_architectures)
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
      set(${out} "${obstacle_${component}}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
