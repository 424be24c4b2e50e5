# Enables the CUDA language with the chosen toolkit, and imports that toolkit's targets.

# NVIDIA's wheels have neither lib64 nor the unversioned names that linkers look for.
# For such a toolkit, sets <out> to a folder of links that has them; else to nothing.
function(_torchext_wheel_library_links out nvcc)
  set(${out} "" PARENT_SCOPE)
  get_filename_component(lib_dir "${nvcc}/../../lib" ABSOLUTE)
  if(NOT EXISTS "${lib_dir}/libcudart_static.a" OR EXISTS "${lib_dir}/libcudart.so")
    return()
  endif()
  _torchext_glob(libraries "${lib_dir}" "lib*")
  _torchext_link_libraries(links cuda-libraries ${libraries})
  set(${out} "${links}" PARENT_SCOPE)
endfunction()

# A macro, because enable_language needs file scope.
macro(_torchext_enable_cuda nvcc)
  set(CMAKE_CUDA_COMPILER "${nvcc}")
  _torchext_fact(CMAKE_CUDA_HOST_COMPILER toolkit_host)
  # CMake would let the environment overrule the variable.
  unset(ENV{CUDAHOSTCXX})
  _torchext_fact(_torchext_toolkit_version toolkit_version)
  _torchext_forget_other_toolkit(
    "${CMAKE_CUDA_COMPILER}"
    ${_torchext_toolkit_version}
    "${CMAKE_CUDA_HOST_COMPILER}"
  )

  # CMake's checks reject most spellings of architectures, and cache a default if given none.
  set(_torchext_architectures "${CMAKE_CUDA_ARCHITECTURES}")
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  set(_torchext_nvcc_flags "$ENV{NVCC_APPEND_FLAGS}")
  set(_torchext_library_path "$ENV{LIBRARY_PATH}")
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

# The folders that linking CUDA code adds. CMake includes the host compiler's. An older GCC's hold a
# C++ library that lacks what the C++ files use, and a toolkit's own compiler brings a C library too.
function(_torchext_cuda_link_directories out)
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH toolkit)
  cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH linker)
  file(REAL_PATH "${linker}" linker)
  _torchext_glob(own "${toolkit}" "*-conda-linux-gnu-g++")
  set(folders "${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}")
  if(own AND own STREQUAL CMAKE_CUDA_HOST_COMPILER AND NOT linker STREQUAL toolkit)
    set(folders "${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES}")
  elseif(
    CMAKE_CUDA_HOST_COMPILER_ID STREQUAL CMAKE_CXX_COMPILER_ID
    AND CMAKE_CUDA_HOST_COMPILER_VERSION VERSION_LESS CMAKE_CXX_COMPILER_VERSION
  )
    list(FILTER folders EXCLUDE REGEX "/lib(64)?/gcc/")
  endif()
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# A macro, so that the caller sees FindCUDAToolkit's results.
macro(_torchext_import_toolkit)
  _torchext_cuda_link_directories(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES)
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
