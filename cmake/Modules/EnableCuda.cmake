# Enables the CUDA language with the chosen toolkit, and imports that toolkit's targets.

# After torch moves to another CUDA release, CMake would keep the old compiler and libraries.
function(_torchext_forget_other_toolkit nvcc host)
  _torchext_load_facts(toolkit_version)
  set(identity "${nvcc}|${toolkit_version}|${host}")
  if(
    NOT "${_TORCHEXT_ENABLED_TOOLKIT}" STREQUAL identity
    AND (DEFINED _TORCHEXT_ENABLED_TOOLKIT OR DEFINED CACHE{CUDAToolkit_BIN_DIR})
  )
    file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
    _torchext_scratch_dir(links cuda-libraries)
    file(REMOVE_RECURSE "${links}")
    get_cmake_property(entries CACHE_VARIABLES)
    list(
      FILTER entries
      INCLUDE
      REGEX "^(CUDA_CUDART|CUDA_.*_LIBRARY|_?CUDAToolkit_.*(DIR|DIRECTORIES|EXECUTABLE|FILE))$"
    )
    foreach(entry IN LISTS entries)
      unset(${entry} CACHE)
    endforeach()
  endif()
  set(_TORCHEXT_ENABLED_TOOLKIT "${identity}" CACHE INTERNAL "")
  set(_TORCHEXT_ENABLED_NVCC "${nvcc}" CACHE INTERNAL "")
endfunction()

# NVIDIA's wheels have neither lib64 nor the unversioned names that linkers look for.
# For such a toolkit, sets <out> to a folder of links that has them; else to nothing.
function(_torchext_wheel_library_links out nvcc)
  set(${out} "" PARENT_SCOPE)
  get_filename_component(lib_dir "${nvcc}/../../lib" ABSOLUTE)
  if(NOT EXISTS "${lib_dir}/libcudart_static.a" OR EXISTS "${lib_dir}/libcudart.so")
    return()
  endif()
  _torchext_scratch_dir(links cuda-libraries)
  file(MAKE_DIRECTORY "${links}")
  _torchext_glob(libraries "${lib_dir}" "lib*")
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    string(REGEX REPLACE "\\.so\\..*" ".so" link_name "${name}")
    file(CREATE_LINK "${library}" "${links}/${name}" SYMBOLIC)
    file(CREATE_LINK "${library}" "${links}/${link_name}" SYMBOLIC)
  endforeach()
  set(${out} "${links}" PARENT_SCOPE)
endfunction()

# Sets <out> to nvcc's extra flags for the two programs by which CMake identifies it.
function(_torchext_identification_flags out toolkit_version)
  set(flags "")
  _torchext_is_allowed(any_host host-compiler)
  if(any_host)
    string(APPEND flags " -allow-unsupported-compiler")
  endif()

  # Three quarters of their time goes to the maths headers of cuda_runtime.h, and they call only its
  # C API. Include guards are no promise, so this is for tested versions, and for no flags but ours.
  get_cmake_property(users_flags VARIABLES)
  list(FILTER users_flags INCLUDE REGEX "^CMAKE_CUDA_FLAGS")
  string(APPEND users_flags "$ENV{CUDAFLAGS}$ENV{NVCC_PREPEND_FLAGS}$ENV{NVCC_APPEND_FLAGS}")
  if(toolkit_version MATCHES "^(12|13\\.[0-2])\\." AND CMAKE_VERSION VERSION_LESS 4.6 AND NOT users_flags)
    string(
      APPEND flags
      " -Xcompiler=-D__CUDA_RUNTIME_H__,-D__COMMON_FUNCTIONS_H__ -include cuda_runtime_api.h"
    )
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# A macro, because enable_language needs file scope.
macro(_torchext_enable_cuda nvcc)
  set(CMAKE_CUDA_COMPILER "${nvcc}")
  _torchext_host_compiler(CMAKE_CUDA_HOST_COMPILER)
  # CMake would let the environment overrule the variable.
  unset(ENV{CUDAHOSTCXX})
  _torchext_forget_other_toolkit("${CMAKE_CUDA_COMPILER}" "${CMAKE_CUDA_HOST_COMPILER}")

  # CMake's checks reject most spellings of architectures, and cache a default if given none.
  set(_torchext_architectures "${CMAKE_CUDA_ARCHITECTURES}")
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  set(_torchext_nvcc_flags "$ENV{NVCC_APPEND_FLAGS}")
  set(_torchext_library_path "$ENV{LIBRARY_PATH}")
  get_property(_torchext_toolkit_version GLOBAL PROPERTY _torchext_toolkit_version)
  _torchext_identification_flags(_torchext_extra_flags ${_torchext_toolkit_version})
  set(ENV{NVCC_APPEND_FLAGS} "${_torchext_nvcc_flags}${_torchext_extra_flags}")
  _torchext_wheel_library_links(_torchext_links "${CMAKE_CUDA_COMPILER}")
  if(_torchext_links)
    string(JOIN ":" _torchext_links "${_torchext_links}" ${_torchext_library_path})
    set(ENV{LIBRARY_PATH} "${_torchext_links}")
  endif()

  enable_language(CUDA)

  set(ENV{NVCC_APPEND_FLAGS} "${_torchext_nvcc_flags}")
  if(_torchext_links)
    set(ENV{LIBRARY_PATH} "${_torchext_library_path}")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${_torchext_architectures}")
endmacro()

# A macro, so that the caller sees FindCUDAToolkit's results.
macro(_torchext_import_toolkit)
  # CMake 3.25.0 and 3.25.1 do not know nvcc's flag for C++20.
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  _torchext_wheel_library_links(_torchext_links "${CMAKE_CUDA_COMPILER}")
  # Left to itself, FindCUDAToolkit prefers any runtime on CMAKE_PREFIX_PATH to the compiler's.
  find_library(
    CUDA_CUDART
    cudart
    PATHS ${_torchext_links} ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES}
    NO_DEFAULT_PATH
  )
  find_package(CUDAToolkit REQUIRED QUIET GLOBAL)
  _torchext_import_cuda("${_torchext_links}")
endmacro()
