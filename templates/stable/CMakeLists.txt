cmake_minimum_required(VERSION 4.4)
project(myproject LANGUAGES CXX)
include(cmake/LinkCompileCommands.cmake)
enable_testing()

find_package(TorchExtension REQUIRED)
torch_add_extension(
  _C
  STABLE_ABI 2.10
  SOURCES csrc/ops.cpp
  CUDA_SOURCES csrc/swiglu.cu
  CUDA_DEFINITIONS WITH_CUDA OPS myproject::swiglu
  DESTINATION myproject
)
