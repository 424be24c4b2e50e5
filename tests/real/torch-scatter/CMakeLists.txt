cmake_minimum_required(VERSION 4.4)
project(torch_scatter LANGUAGES CXX)
enable_testing()

find_package(TorchExtension REQUIRED)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/torch_scatter")
include_directories(csrc)

# The package finds these files itself, so they have no loader.
torch_add_extension(_version_cuda NO_LOADER SOURCES csrc/version.cpp CUDA_DEFINITIONS WITH_CUDA)
foreach(op IN ITEMS scatter segment_coo segment_csr)
  torch_add_extension(
    _${op}_cuda
    NO_LOADER
    SOURCES csrc/${op}.cpp csrc/cpu/${op}_cpu.cpp
    CUDA_SOURCES csrc/cuda/${op}_cuda.cu
    CUDA_DEFINITIONS WITH_CUDA
  )
endforeach()
