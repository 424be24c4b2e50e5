# find_package(TorchExtension [COMPONENTS CUDA Python]); see docs/cmake.md.
#
# Languages can be enabled only at file scope, so the steps are called from here.

if(CMAKE_VERSION VERSION_LESS 4.4)
  set(TorchExtension_FOUND FALSE)
  set(
    TorchExtension_NOT_FOUND_MESSAGE
    "TorchExtension needs CMake 4.4 or later, but this is ${CMAKE_VERSION}. To get one: pip install -U cmake"
  )
  return()
endif()
cmake_policy(VERSION 4.4)

include("${CMAKE_CURRENT_LIST_DIR}/Modules/All.cmake")

if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()

if(TARGET TorchExtension::torch)
  _torchext_check_same_torch(_torchext_refusal)
else()
  _torchext_find_torch(_torchext_refusal)
  if(NOT _torchext_refusal)
    _torchext_choose_toolkit()
  endif()
endif()
if(NOT _torchext_refusal)
  _torchext_fact(_torchext_nvcc toolkit_nvcc)
  if(_torchext_nvcc AND NOT CMAKE_CUDA_COMPILER_LOADED AND NOT CMAKE_CURRENT_FUNCTION)
    _torchext_enable_cuda("${_torchext_nvcc}")
  endif()
  if(_torchext_nvcc AND CMAKE_CUDA_COMPILER_LOADED)
    _torchext_import_toolkit()
  endif()
  _torchext_publish_results(_torchext_refusal)
endif()

if(_torchext_refusal)
  set(TorchExtension_FOUND FALSE)
  _torchext_verbatim(TorchExtension_NOT_FOUND_MESSAGE "TorchExtension ${_torchext_refusal}")
else()
  _torchext_import_tool()
endif()
unset(_torchext_refusal)
unset(_torchext_nvcc)
