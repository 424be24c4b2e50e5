cmake_minimum_required(VERSION 4.4)
project(myprogram LANGUAGES CXX)
enable_testing()

find_package(TorchExtension REQUIRED)
torch_add_extension(myops SOURCES ../ops/ops.cpp CUDA_SOURCES ../ops/kernels.cu OPS myops::muladd)

add_executable(myprogram main.cpp)
target_link_libraries(myprogram PRIVATE myops TorchExtension::torch)
add_test(NAME myprogram COMMAND myprogram)
