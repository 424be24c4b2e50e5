cmake_minimum_required(VERSION 4.4)

# Under add_subdirectory or FetchContent, hand the package in this tree to the parent project.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/AsSubproject.cmake)
  return()
endif()

include(cmake/TorchExtensionConfigVersion.cmake)
project(TorchExtension VERSION ${PACKAGE_VERSION} LANGUAGES CXX)

option(TORCH_EXTENSION_BUILD_TESTS "Build the tool's unit tests and fuzzers; needs Clang" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(nlohmann_json 3.9 QUIET)
if(SKBUILD AND NOT nlohmann_json_FOUND)
  # The build requirement in pyproject.toml brings the headers alone.
  find_path(json_headers nlohmann/json.hpp PATH_SUFFIXES nlohmann_json/include REQUIRED)
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json INTERFACE "${json_headers}")
elseif(NOT nlohmann_json_FOUND)
  message(STATUS "nlohmann/json is not installed (Debian: nlohmann-json3-dev): downloading it")
  include(FetchContent)
  FetchContent_Declare(
    nlohmann_json
    URL https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz
    URL_HASH SHA256=42f6e95cad6ec532fd372391373363b62a14af6d771056dbfc86160e6dfff7aa
  )
  FetchContent_MakeAvailable(nlohmann_json)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(src/Embed.cmake)
include(src/Unity.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" src/*.cpp)
list(REMOVE_ITEM sources src/cli/main.cpp)
add_library(torchext_settings INTERFACE)
target_include_directories(torchext_settings INTERFACE src cmake/runtime "${PROJECT_BINARY_DIR}/generated")
target_compile_definitions(torchext_settings INTERFACE TORCHEXT_VERSION="${PROJECT_VERSION}")
target_compile_options(torchext_settings INTERFACE -Wall -Wextra)
target_link_libraries(torchext_settings INTERFACE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS} -pthread)

# Users wait for this build, so only the code that reads large inputs is optimised, and that lightly.
# The two halves take about as long.
set(
  hot_pattern
  "^src/(base|binary|compile/lean|environment/loader|diagnose/checks)/|/explain/(scanner|clean|match)"
)
set(hot ${sources})
list(FILTER hot INCLUDE REGEX "${hot_pattern}")
list(REMOVE_ITEM hot src/binary/fingerprint.cpp) # It uses nlohmann/json, which is slow to optimise.
list(REMOVE_ITEM sources ${hot})
add_library(torchext_cold OBJECT ${sources})
add_library(torchext_core STATIC ${hot} $<TARGET_OBJECTS:torchext_cold>)
set_target_properties(torchext_cold torchext_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
add_to_unity_group(cold ${sources})
add_to_unity_group(hot ${hot})
target_compile_options(torchext_cold PRIVATE $<$<CONFIG:Release>:-Og>)
target_compile_options(torchext_core PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(torchext_cold PRIVATE torchext_settings)
target_link_libraries(torchext_core PUBLIC torchext_settings)

add_executable(torchext src/cli/main.cpp)
target_link_libraries(torchext PRIVATE torchext_core)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/TorchExtension")
install(TARGETS torchext EXPORT tool)
install(EXPORT tool NAMESPACE TorchExtension:: FILE TorchExtensionTool.cmake DESTINATION "${package_dir}")
install(
  DIRECTORY cmake/
  DESTINATION "${package_dir}"
  PATTERN AsSubproject.cmake EXCLUDE
  PATTERN __pycache__ EXCLUDE
)

if(TORCH_EXTENSION_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
endif()
