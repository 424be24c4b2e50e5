cmake_minimum_required(VERSION 4.4)
project(torchsort LANGUAGES CXX)
enable_testing()

find_package(TorchExtension REQUIRED)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/torchsort")
torch_add_extension(isotonic_cpu PYTHON_MODULE SOURCES torchsort/isotonic_cpu.cpp)
target_compile_options(isotonic_cpu PRIVATE -ffast-math)
torch_add_extension(isotonic_cuda PYTHON_MODULE SOURCES torchsort/isotonic_cuda.cu)
