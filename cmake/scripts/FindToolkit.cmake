# Chooses a toolkit as find_package would, for `torchext toolkit` and `torchext doctor`.
#
# It takes Python_EXECUTABLE or Torch_ROOT, and writes each result into a file of its name in OUTPUT.
# ONLY names the one toolkit to consider.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../Modules/All.cmake")

set(CMAKE_BINARY_DIR "${OUTPUT}")
set(TorchExtension_FIND_QUIETLY TRUE)
set(CMAKE_CXX_COMPILER c++)
if(NOT "$ENV{CXX}" STREQUAL "")
  set(CMAKE_CXX_COMPILER "$ENV{CXX}")
endif()
get_filename_component(
  CMAKE_CXX_COMPILER
  "${CMAKE_CXX_COMPILER}"
  PROGRAM
  PROGRAM_ARGS CMAKE_CXX_COMPILER_ARG1
)
_torchext_cxx_compiler(compiler)

# As in setup.py and JIT builds, CUDA_HOME counts only if it suits.
foreach(name IN ITEMS CUDA_PATH CUDA_HOME)
  if(NOT "$ENV{${name}}" STREQUAL "" AND NOT ONLY)
    set(_TORCHEXT_PREFERRED_NVCC "$ENV{${name}}/bin/nvcc")
  endif()
  unset(ENV{${name}})
endforeach()
if(ONLY)
  set(ENV{CUDACXX} "${ONLY}/bin/nvcc")
endif()

_torchext_choose_torch(found)
if(found_refusal)
  _torchext_fail("${found_refusal}")
endif()
set(TORCH_EXTENSION_CUDA ON)
_torchext_read_switches()
_torchext_probe_torch("${found}")
_torchext_choose_toolkit()

file(WRITE "${OUTPUT}/compiler" "${compiler}")
foreach(
  name
  IN
  ITEMS nvcc version host architectures problem
)
  _torchext_fact(value toolkit_${name})
  file(WRITE "${OUTPUT}/${name}" "${value}")
endforeach()
_torchext_get_facts(torch_standard)
file(WRITE "${OUTPUT}/standard" "${torch_standard}")
