cmake_minimum_required(VERSION 3.25)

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
    URL https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
    URL_HASH SHA256=d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d
  )
  FetchContent_MakeAvailable(nlohmann_json)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(src/Embed.cmake)
include(src/Unity.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" src/*.cpp)
list(REMOVE_ITEM sources src/cli/main.cpp)
add_library(torchext_core STATIC ${sources})
set_target_properties(torchext_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# Two groups that take about as long. Every user of nlohmann/json is in the first.
set(with_json ${sources})
list(FILTER with_json INCLUDE REGEX "^src/(cli|environment|diagnose/(survey|explain))/|fingerprint")
list(REMOVE_ITEM sources ${with_json})
add_to_unity_group(with_json ${with_json})
add_to_unity_group(others ${sources})
string(REPLACE -O3 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
target_include_directories(torchext_core PUBLIC src cmake/runtime "${PROJECT_BINARY_DIR}/generated")
target_compile_definitions(torchext_core PUBLIC TORCHEXT_VERSION="${PROJECT_VERSION}")
target_compile_options(torchext_core PUBLIC -Wall -Wextra)
target_link_libraries(torchext_core PUBLIC nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS} -pthread)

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
