cmake_minimum_required(VERSION 4.4)
project(myops LANGUAGES CXX)
enable_testing()

find_package(TorchExtension REQUIRED)
torch_add_extension(
  myops
  SOURCES ops.cpp
  CUDA_SOURCES kernels.cu OPS myops::muladd
  TEST test_myops.py
  DESTINATION .
)
