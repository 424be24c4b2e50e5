# Reads a torch's facts from its files. The comment on each probe names the facts that it sets.

# Sets every fact of this file, from the folder in which libc10.so was found. Each probe may use
# the facts of those before it.
function(_torchext_probe_torch found_lib_dir)
  _torchext_probe_layout("${found_lib_dir}")
  _torchext_probe_version()
  _torchext_probe_cuda()
  _torchext_probe_string_abi()
  _torchext_probe_standard()
  _torchext_probe_threading()
endfunction()

# From the folder in which libc10.so was found:
#   torch_root     the Python package if there is one, else the prefix
#   torch_prefix   the folder that holds include/ATen and share/cmake; empty if none does
#   torch_lib_dir  the folder of the libraries themselves
function(_torchext_probe_layout found_lib_dir)
  string(REGEX REPLACE "/lib(64)?(/[^/]+-linux-[^/]+)?$" "" torch_root "${found_lib_dir}")
  set(torch_prefix "${torch_root}")
  set(torch_lib_dir "${found_lib_dir}")

  # conda's and Debian's Python packages only link to files in the prefix.
  file(REAL_PATH "${found_lib_dir}/libc10.so" real_library)
  cmake_path(GET real_library PARENT_PATH real_lib_dir)
  string(REGEX REPLACE "/lib(64)?(/[^/]+-linux-[^/]+)?$" "" real_prefix "${real_lib_dir}")
  if(
    IS_SYMLINK "${found_lib_dir}/libc10.so"
    AND (EXISTS "${real_prefix}/conda-meta" OR NOT EXISTS "${torch_root}/include/ATen")
  )
    set(torch_prefix "${real_prefix}")
    set(torch_lib_dir "${real_lib_dir}")
  endif()
  if(NOT EXISTS "${torch_prefix}/include/ATen/Config.h")
    set(torch_prefix "")
  endif()
  _torchext_set_facts(torch_root torch_prefix torch_lib_dir)
endfunction()

# torch_version: the headers' "2.11.0". torch_build: in full, "2.11.0+cu130".
# torch_is_debug_build: whether it was compiled without NDEBUG.
function(_torchext_probe_version)
  _torchext_get_facts(torch_root torch_prefix)
  set(headers "${torch_prefix}/include/torch/headeronly/version.h")
  list(APPEND headers "${torch_prefix}/include/torch/csrc/api/include/torch/version.h")
  set(parts "")
  foreach(part IN ITEMS MAJOR MINOR PATCH)
    _torchext_search_files(number "#define TORCH_VERSION_${part} +([0-9]+)" ${headers})
    list(APPEND parts ${number})
  endforeach()
  list(JOIN parts . torch_version)

  _torchext_rule(pattern VERSION_PY_PATTERN)
  _torchext_search_files(torch_build "${pattern}" "${torch_root}/version.py")
  if(NOT torch_build)
    _torchext_rule(pattern BUILD_VERSION_PATTERN)
    _torchext_search_files(torch_build "${pattern}" "${torch_root}/build-version")
  endif()
  if(NOT torch_build)
    set(torch_build "${torch_version}")
  endif()
  _torchext_search_files(torch_is_debug_build "\ndebug *= *(True)" "${torch_root}/version.py")
  _torchext_set_facts(torch_version torch_build torch_is_debug_build)
endfunction()

# torch_cuda_version: "13.0", or empty. torch_cuda_flags: those that chose its GPU architectures.
function(_torchext_probe_cuda)
  _torchext_get_facts(torch_root torch_prefix torch_lib_dir torch_build)
  _torchext_rule(pattern VERSION_PY_CUDA_PATTERN)
  _torchext_search_files(torch_cuda_version "${pattern}" "${torch_root}/version.py")
  if(NOT torch_cuda_version AND EXISTS "${torch_lib_dir}/libc10_cuda.so")
    _torchext_search_files(
      torch_cuda_version
      "\"CUDA_VERSION\", *\"([0-9]+\\.[0-9]+)"
      "${torch_prefix}/include/caffe2/core/macros.h"
    )
    # A libtorch of 2.4 to 2.6 has neither file: its build's name tells, else the runtime that it links.
    if(NOT torch_cuda_version)
      _torchext_glob(conda_record "${torch_prefix}" "conda-meta/libtorch-*.json")
      if("${torch_build} ${conda_record}" MATCHES "(\\+cu|-cuda)([0-9][0-9])([0-9])[^/]*$")
        set(torch_cuda_version "${CMAKE_MATCH_2}.${CMAKE_MATCH_3}")
      else()
        file(
          STRINGS "${torch_lib_dir}/libc10_cuda.so"
          runtime
          REGEX "^libcudart.*\\.so\\.[0-9]+"
          LIMIT_COUNT 1
        )
        string(REGEX REPLACE "^.*\\.so\\.([0-9]+).*$" "\\1" torch_cuda_version "${runtime}")
      endif()
    endif()
  endif()

  set(torch_cuda_flags "")
  if(torch_cuda_version)
    set(header "${torch_prefix}/include/ATen/cuda/CUDAConfig.h")
    _torchext_search_files(torch_cuda_flags "#define NVCC_FLAGS_EXTRA \"([^\n]*)\"" "${header}")
  endif()
  _torchext_set_facts(torch_cuda_version torch_cuda_flags)
endfunction()

# torch_cxx11_abi: 1 or 0; empty if libc10.so holds none of torch's symbols.
function(_torchext_probe_string_abi)
  _torchext_get_facts(torch_lib_dir)
  file(STRINGS "${torch_lib_dir}/libc10.so" symbols REGEX "^_ZNK?3c10")
  set(torch_cxx11_abi "")
  if(symbols MATCHES "St7__cxx11|B5cxx11")
    set(torch_cxx11_abi 1)
  elseif(symbols)
    set(torch_cxx11_abi 0)
  endif()
  _torchext_set_facts(torch_cxx11_abi)
endfunction()

# torch_standard: the C++ standard that its headers need, such as 17.
function(_torchext_probe_standard)
  _torchext_get_facts(torch_prefix torch_lib_dir torch_version)
  _torchext_search_files(
    declaration
    "((CXX_STANDARD +|cxx_std_)[0-9][0-9])"
    "${torch_prefix}/share/cmake/Torch/TorchConfig.cmake"
    "${torch_lib_dir}/cmake/Torch/TorchConfig.cmake"
  )
  if(declaration MATCHES "[0-9][0-9]$")
    set(torch_standard ${CMAKE_MATCH_0})
  elseif(torch_version VERSION_LESS 2.12)
    set(torch_standard 17)
  else()
    set(torch_standard 20)
  endif()
  _torchext_set_facts(torch_standard)
endfunction()

# torch_threading: "OpenMP" or "native".
function(_torchext_probe_threading)
  _torchext_get_facts(torch_prefix)
  _torchext_search_files(openmp "#define AT_PARALLEL_OPENMP +([01])" "${torch_prefix}/include/ATen/Config.h")
  set(torch_threading native)
  if(openmp)
    set(torch_threading OpenMP)
  endif()
  _torchext_set_facts(torch_threading)
endfunction()
