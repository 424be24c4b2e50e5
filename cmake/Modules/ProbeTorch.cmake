# Reads a torch's facts from its files. Every function takes the layout's variables
# (torch_root, torch_prefix, torch_lib_dir) from its caller.

# Sets <out> to the first group of <regex> in the first of <file>... that matches.
function(_torchext_search_files out regex)
  foreach(path IN LISTS ARGN)
    if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
      file(READ "${path}" text)
      if(text MATCHES "${regex}")
        set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  set(${out} "" PARENT_SCOPE)
endfunction()

# torch_version: the headers' "2.11.0". torch_build: in full, "2.11.0+cu130".
# torch_is_debug_build: whether it was compiled without NDEBUG.
function(_torchext_probe_version)
  set(parts "")
  foreach(part IN ITEMS MAJOR MINOR PATCH)
    _torchext_search_files(
      number
      "#define TORCH_VERSION_${part} +([0-9]+)"
      "${torch_prefix}/include/torch/headeronly/version.h"
      "${torch_prefix}/include/torch/csrc/api/include/torch/version.h"
    )
    list(APPEND parts ${number})
  endforeach()
  list(JOIN parts . torch_version)

  set(version_text "([0-9][0-9A-Za-z.+_-]*)")
  _torchext_search_files(torch_build "__version__ *= *['\"]${version_text}" "${torch_root}/version.py")
  if(NOT torch_build)
    _torchext_search_files(torch_build "^${version_text}" "${torch_root}/build-version")
  endif()
  if(NOT torch_build)
    set(torch_build "${torch_version}")
  endif()
  _torchext_search_files(torch_is_debug_build "\ndebug *= *(True)" "${torch_root}/version.py")
  return(PROPAGATE torch_version torch_build torch_is_debug_build)
endfunction()

# torch_cuda_version: "13.0", or empty. torch_architectures: "sm_75;...;compute_120".
function(_torchext_probe_cuda)
  _torchext_search_files(
    torch_cuda_version
    "\ncuda[^=\n]*= *['\"]([0-9]+\\.[0-9]+)"
    "${torch_root}/version.py"
  )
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

  set(torch_architectures "")
  if(torch_cuda_version)
    _torchext_search_files(
      flags
      "#define NVCC_FLAGS_EXTRA \"([^\n]*)\""
      "${torch_prefix}/include/ATen/cuda/CUDAConfig.h"
    )
    _torchext_architectures_in_flags(torch_architectures "${flags}")
  endif()
  return(PROPAGATE torch_cuda_version torch_architectures)
endfunction()

# torch_cxx11_abi: 1 or 0; empty if libc10.so holds none of torch's symbols.
function(_torchext_probe_string_abi)
  file(STRINGS "${torch_lib_dir}/libc10.so" symbols REGEX "^_ZNK?3c10")
  set(torch_cxx11_abi "")
  if(symbols MATCHES "St7__cxx11|B5cxx11")
    set(torch_cxx11_abi 1)
  elseif(symbols)
    set(torch_cxx11_abi 0)
  endif()
  return(PROPAGATE torch_cxx11_abi)
endfunction()

function(_torchext_probe_standard)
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
  return(PROPAGATE torch_standard)
endfunction()

# torch_threading: "OpenMP" or "native".
function(_torchext_probe_threading)
  _torchext_search_files(openmp "#define AT_PARALLEL_OPENMP +([01])" "${torch_prefix}/include/ATen/Config.h")
  set(torch_threading native)
  if(openmp)
    set(torch_threading OpenMP)
  endif()
  return(PROPAGATE torch_threading)
endfunction()

# Sets <out> to the reason why the probed torch cannot be built against, or to nothing.
function(_torchext_judge_torch out)
  set(reinstall "Reinstall torch, or name another with Torch_ROOT or Python_EXECUTABLE.")
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" header_release "${torch_version}")
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" library_release "${torch_build}")
  set(refusal "")
  if(NOT torch_version MATCHES "^[0-9]+\\.[0-9]+\\.[0-9]+$")
    set(
      refusal
      "[torch-mixed]: the torch in ${torch_root} has libraries, but its headers are missing.\n${reinstall}"
    )
  elseif(torch_version VERSION_LESS 2.1)
    set(
      refusal
      "[torch-version]: torch 2.1 or later is needed, but ${torch_root} is torch ${torch_version}.\nUpgrade torch."
    )
  elseif(torch_cxx11_abi STREQUAL "")
    set(
      refusal
      "[torch-mixed]: ${torch_lib_dir}/libc10.so is damaged: it holds none of torch's symbols.\n${reinstall}"
    )
  elseif(NOT EXISTS "${torch_lib_dir}/libtorch_cpu.so" OR NOT EXISTS "${torch_lib_dir}/libtorch.so")
    set(refusal "[torch-mixed]: ${torch_lib_dir} lacks libtorch.so or libtorch_cpu.so.\n${reinstall}")
  elseif(torch_cuda_version AND NOT EXISTS "${torch_lib_dir}/libc10_cuda.so")
    set(
      refusal
      "[torch-mixed]: ${torch_root} says that it is built for CUDA ${torch_cuda_version}, but ${torch_lib_dir} has no libc10_cuda.so.\n${reinstall}"
    )
  elseif(NOT header_release STREQUAL library_release)
    _torchext_finding(
      refusal
      torch-mixed
      "the headers in ${torch_prefix}/include are torch ${torch_version}, "
      "but the libraries in ${torch_root} are torch ${torch_build}.\n${reinstall}"
    )
  endif()

  foreach(backend IN ITEMS "hip:ROCm" "xpu:XPU")
    string(REGEX MATCH "(.*):(.*)" backend "${backend}")
    if(NOT refusal AND cuda_wanted AND EXISTS "${torch_lib_dir}/libc10_${CMAKE_MATCH_1}.so")
      set(
        refusal
        "does not build ${CMAKE_MATCH_2} code, and ${torch_root} is a ${CMAKE_MATCH_2} torch.\nTo build the CPU code alone, pass -DTORCH_EXTENSION_CUDA=OFF."
      )
    endif()
  endforeach()

  if(
    NOT refusal
    AND
      (
        NOT "cxx_std_${torch_standard}" IN_LIST CMAKE_CXX_COMPILE_FEATURES
        OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9
        OR (torch_standard GREATER 17 AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 10)
      )
  )
    _torchext_finding(
      refusal
      host-compiler
      "torch ${torch_version} needs C++${torch_standard}, for which ${CMAKE_CXX_COMPILER_ID} "
      "${CMAKE_CXX_COMPILER_VERSION} (${CMAKE_CXX_COMPILER}) is too old.\n"
      "Configure a new build folder with -DCMAKE_CXX_COMPILER=<a newer compiler>."
    )
  endif()
  set(${out} "${refusal}" PARENT_SCOPE)
endfunction()
