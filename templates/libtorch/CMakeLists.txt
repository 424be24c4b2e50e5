cmake_minimum_required(VERSION 4.4)
project(myproject LANGUAGES CXX)
include(cmake/LinkCompileCommands.cmake)
enable_testing()

find_package(TorchExtension REQUIRED)
torch_add_extension(
  _C
  SOURCES csrc/ops.cpp
  CUDA_SOURCES csrc/swiglu.cu
  CUDA_DEFINITIONS WITH_CUDA OPS myproject::swiglu
  DESTINATION myproject
)

# Linking the extension registers its ops.
add_executable(myproject_demo csrc/main.cpp)
target_link_libraries(myproject_demo PRIVATE _C TorchExtension::torch)
add_test(NAME myproject_demo COMMAND myproject_demo)
