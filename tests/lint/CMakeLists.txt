# Never built: it gives clang-tidy a compile command for every C++ file.
cmake_minimum_required(VERSION 4.4)
project(lint LANGUAGES CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(TorchExtension REQUIRED)
get_filename_component(root ../.. ABSOLUTE)
file(
  GLOB_RECURSE sources
  "${root}/src/*.cpp"
  "${root}/bench/*.cpp"
  "${root}/cmake/*.cpp"
  "${root}/examples/*.cpp"
  "${root}/templates/*.cpp"
  "${root}/tests/*.cpp"
)
torch_add_extension(everything PYTHON_MODULE NO_TESTS SOURCES ${sources})
# What is compiled into users' binaries has torch's standard.
set(tool_sources ${sources})
list(FILTER tool_sources INCLUDE REGEX "^${root}/(src|tests/unit|tests/fuzz)/")
set_source_files_properties(${tool_sources} PROPERTIES COMPILE_OPTIONS -std=c++23)
include(GNUInstallDirs)
include("${root}/src/Embed.cmake")
target_include_directories(
  everything
  PRIVATE "${root}/src" "${root}/cmake/runtime" "${root}/templates/ops/csrc" "${PROJECT_BINARY_DIR}/generated"
)
target_compile_definitions(
  everything
  PRIVATE NAME="name" TORCHEXT_VERSION="0" TORCHEXT_NAME="name" TORCHEXT_ARCHITECTURES="sm_90"
)

# The launch guard needs the runtime's header, which NVIDIA's wheel provides on any machine.
target_include_directories(everything SYSTEM PRIVATE "${CUDA_HEADERS}")
