cmake_minimum_required(VERSION 4.4)
project(causal_conv1d LANGUAGES CXX)
enable_testing()

find_package(TorchExtension REQUIRED)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}")
file(GLOB sources csrc/*.cpp csrc/*.cu)
torch_add_extension(causal_conv1d_cuda PYTHON_MODULE SOURCES ${sources})
set(nvcc_flags --expt-extended-lambda --use_fast_math)
list(
  APPEND nvcc_flags
  -U__CUDA_NO_HALF_OPERATORS__
  -U__CUDA_NO_HALF_CONVERSIONS__
  -U__CUDA_NO_BFLOAT16_CONVERSIONS__
)
target_compile_options(causal_conv1d_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>")
