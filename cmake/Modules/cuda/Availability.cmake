# Whether CUDA code can be built, and why not.

# Why the current folder cannot build CUDA, as a finding; nothing if it can.
function(_torchext_cuda_obstacle out language_enabled)
  _torchext_get_facts(torch_build torch_root torch_cuda_version cuda_wanted)
  _torchext_fact(obstacle toolkit_problem)
  if(NOT torch_cuda_version)
    set(
      obstacle
      "[cuda-missing]: CUDA is needed, but torch ${torch_build} (${torch_root}) is built without it.\nInstall a CUDA build of torch, or list optional .cu files under CUDA_SOURCES."
    )
  elseif(NOT cuda_wanted)
    set(
      obstacle
      "[cuda-missing]: CUDA is needed, but TORCH_EXTENSION_CUDA is OFF.\nSet it to ON, or list optional .cu files under CUDA_SOURCES."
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

function(_torchext_targets_cuda_obstacle out target)
  _torchext_folder_variable(enabled ${target} CMAKE_CUDA_COMPILER_LOADED)
  _torchext_cuda_obstacle(obstacle "${enabled}")
  set(${out} "${obstacle}" PARENT_SCOPE)
endfunction()

function(_torchext_require_cuda target)
  _torchext_targets_cuda_obstacle(obstacle ${target})
  if(obstacle)
    _torchext_fail("${target} ${obstacle}")
  endif()
endfunction()

# Whether CUDA_SOURCES and torch_add_cuda_sources are built. Only a CPU torch or the user may leave them out.
function(_torchext_builds_optional_cuda out target)
  _torchext_get_facts(torch_cuda_version cuda_wanted)
  set(${out} FALSE PARENT_SCOPE)
  if(NOT torch_cuda_version OR NOT cuda_wanted)
    message(STATUS "${target}: its optional CUDA code is left out")
    return()
  endif()
  _torchext_cuda_obstacle(obstacle "${CMAKE_CUDA_COMPILER_LOADED}")
  if(obstacle MATCHES "^\\[cuda-missing\\]: (.*)$")
    _torchext_finding(obstacle cuda-missing "${CMAKE_MATCH_1}")
  elseif(NOT obstacle)
    set(${out} TRUE PARENT_SCOPE)
  endif()
  if(obstacle)
    _torchext_fail("${target} ${obstacle}")
  endif()
endfunction()
