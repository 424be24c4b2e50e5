# TorchExtension::torch, ::python and ::cuda. The first two read the probe's variables from their caller.

# Passes <option> to the host compiler of every language.
function(_torchext_host_option out option)
  _torchext_escape_expression(option "${option}")
  # nvcc splits the value at commas and hands it to a shell, unless it is quoted.
  set(
    ${out}
    "$<$<COMPILE_LANGUAGE:C,CXX>:${option}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=\"${option}\">"
    PARENT_SCOPE
  )
endfunction()

# Sets <out> to a folder that holds links to <entry>... of <folder>, and nothing else.
function(_torchext_link_headers out name folder)
  _torchext_scratch_dir(links "${name}")
  file(REMOVE_RECURSE "${links}")
  file(MAKE_DIRECTORY "${links}")
  foreach(entry IN LISTS ARGN)
    if(EXISTS "${folder}/${entry}")
      file(CREATE_LINK "${folder}/${entry}" "${links}/${entry}" SYMBOLIC)
    endif()
  endforeach()
  set(${out} "${links}" PARENT_SCOPE)
endfunction()

function(_torchext_add_torch_headers target)
  set(headers "${torch_prefix}/include")
  # conda's include folder holds every package's headers, which must not hide the user's own choices.
  if(EXISTS "${torch_prefix}/conda-meta")
    _torchext_host_option(last_resort "-idirafter${headers}")
    target_compile_options(${target} INTERFACE ${last_resort})
    _torchext_link_headers(
      headers
      torch-headers
      "${headers}"
      ATen
      THC
      c10
      caffe2
      torch
      fmt
      sleef.h
    )
  endif()
  set(folders "${headers}" "${headers}/torch/csrc/api/include")

  set(torch_header_folders ATen c10 caffe2 torch)
  list(TRANSFORM torch_header_folders PREPEND "${torch_prefix}/include/")
  if(pybind11_include_dir)
    list(APPEND torch_header_folders "${pybind11_include_dir}/pybind11")
  endif()
  _torchext_store_facts(torch_header_folders)

  # Op libraries include <torch/extension.h>, and with it these two, without using Python.
  if(pybind11_include_dir AND NOT pybind11_include_dir STREQUAL headers)
    _torchext_link_headers(pybind11_headers pybind11-headers "${pybind11_include_dir}" pybind11)
    list(PREPEND folders "${pybind11_headers}")
  endif()
  list(APPEND folders "${torch_root}/include" ${python_include_dir})
  if(EXISTS "${torch_root}/conda-meta")
    list(REMOVE_ITEM folders "${torch_root}/include")
  endif()
  foreach(folder IN LISTS folders)
    if(EXISTS "${folder}")
      target_include_directories(${target} INTERFACE "${folder}")
    endif()
  endforeach()
endfunction()

function(_torchext_import_torch)
  set(target TorchExtension::torch)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  _torchext_add_torch_headers(${target})

  # A changed command line recompiles everything, whatever dates the new torch's headers carry.
  file(SIZE "${torch_lib_dir}/libtorch_cpu.so" size)
  file(REAL_PATH "${torch_lib_dir}" behind_links)
  string(REPLACE "${torch_lib_dir}" "" behind_links "${behind_links}")
  string(SHA1 identity "${torch_version} ${torch_build} ${torch_cuda_version} ${size}${behind_links}")
  string(SUBSTRING "${identity}" 0 8 identity)
  _torchext_pybind11_definitions(pybind11_definitions "${python_pybind11_internals}")
  target_compile_definitions(
    ${target}
    INTERFACE
      _GLIBCXX_USE_CXX11_ABI=${torch_cxx11_abi}
      TORCHEXT_TORCH_ID=0x${identity}
      ${pybind11_definitions}
  )
  # Some of torch's classes, such as at::RecordFunction, have other members without it.
  if(NOT torch_is_debug_build)
    target_compile_definitions(
      ${target}
      INTERFACE "$<$<AND:$<CONFIG:>,$<NOT:$<BOOL:$<TARGET_PROPERTY:_TORCHEXT_NO_DEFAULTS>>>>:NDEBUG>"
    )
  endif()
  # Targets of torch_add_* get their standard from UserFlags.cmake, where a user's -std wins.
  set_property(
    TARGET ${target}
    PROPERTY
      INTERFACE_COMPILE_FEATURES
        "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:_TORCHEXT_KIND>>>:cxx_std_${torch_standard}>"
  )

  # No symbol refers to libtorch.so, but it loads the backends.
  target_link_libraries(
    ${target}
    INTERFACE
      "${torch_lib_dir}/libtorch_cpu.so"
      "${torch_lib_dir}/libc10.so"
      "-Wl,--push-state,--no-as-needed,-l:libtorch.so,--pop-state"
  )
  target_link_directories(${target} INTERFACE "${torch_lib_dir}")
  # torch's libraries may need a newer libstdc++ than the compiler's; they find their own at run time.
  target_link_options(${target} INTERFACE "$<HOST_LINK:LINKER:--allow-shlib-undefined>")
  if(torch_threading STREQUAL "OpenMP")
    _torchext_add_openmp(${target})
  endif()
endfunction()

function(_torchext_import_python)
  set(library "${python_torch_dir}/lib/libtorch_python.so")
  if(python_problem OR NOT EXISTS "${python_include_dir}/Python.h" OR NOT EXISTS "${library}")
    return()
  endif()
  add_library(TorchExtension::python INTERFACE IMPORTED GLOBAL)
  target_link_libraries(TorchExtension::python INTERFACE "${library}" TorchExtension::torch)
  target_compile_definitions(TorchExtension::python INTERFACE TORCH_API_INCLUDE_EXTENSION_H)
endfunction()

# Sets <out> to the shared CUDA runtime that torch loads, else to the toolkit's.
function(_torchext_cuda_runtime out)
  _torchext_load_facts(torch_root torch_lib_dir)
  set(major ${CUDAToolkit_VERSION_MAJOR})
  foreach(
    folder
    IN
    ITEMS
      "${torch_lib_dir}"
      "${torch_root}/../nvidia/cu${major}/lib"
      "${torch_root}/../nvidia/cuda_runtime/lib"
  )
    foreach(name IN ITEMS libcudart.so.${major} libcudart.so.${major}.0)
      if(EXISTS "${folder}/${name}")
        get_filename_component(runtime "${folder}/${name}" ABSOLUTE)
        set(${out} "${runtime}" PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
  set(${out} "${CUDA_CUDART}" PARENT_SCOPE)
endfunction()

function(_torchext_import_cuda wheel_links)
  set(target TorchExtension::cuda)
  if(TARGET ${target})
    return()
  endif()
  _torchext_load_facts(torch_root torch_prefix torch_lib_dir)
  add_library(${target} INTERFACE IMPORTED GLOBAL)

  # By name, not by path: CMake would warn that no search path suits both it and a CUDA::cublas.
  _torchext_cuda_runtime(runtime)
  cmake_path(GET runtime PARENT_PATH runtime_dir)
  cmake_path(GET runtime FILENAME runtime_name)
  target_link_directories(${target} INTERFACE "${runtime_dir}" ${wheel_links})
  target_link_libraries(
    ${target}
    INTERFACE
      "${torch_lib_dir}/libtorch_cuda.so"
      "${torch_lib_dir}/libc10_cuda.so"
      -l:${runtime_name}
      TorchExtension::torch
  )

  set(has_cublas FALSE)
  foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
    if(EXISTS "${folder}/cublas_v2.h")
      set(has_cublas TRUE)
    endif()
    target_include_directories(${target} INTERFACE "${folder}")
    if(EXISTS "${folder}/cccl")
      target_include_directories(${target} INTERFACE "${folder}/cccl")
    endif()
  endforeach()
  # ATen includes cuBLAS, cuSPARSE and cuSOLVER, which a minimal toolkit lacks and torch brings along.
  _torchext_glob(torchs_own "${torch_root}/.." "nvidia/*/include")
  _torchext_glob(condas_own "${torch_prefix}" "targets/*/include")
  foreach(folder IN LISTS torchs_own condas_own)
    cmake_path(NORMAL_PATH folder)
    if(has_cublas)
      _torchext_host_option(last_resort "-idirafter${folder}")
      target_compile_options(${target} INTERFACE ${last_resort})
    else()
      # Before the system's folders, which may hold another CUDA version's.
      target_include_directories(${target} INTERFACE "${folder}")
    endif()
  endforeach()

  set(
    half_macros
    __CUDA_NO_HALF_OPERATORS__
    __CUDA_NO_HALF_CONVERSIONS__
    __CUDA_NO_HALF2_OPERATORS__
    __CUDA_NO_BFLOAT16_CONVERSIONS__
  )
  target_compile_definitions(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${half_macros}>")
  target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
  _torchext_is_allowed(any_host host-compiler)
  if(any_host)
    target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-allow-unsupported-compiler>")
    target_link_options(${target} INTERFACE "$<DEVICE_LINK:-allow-unsupported-compiler>")
  endif()
endfunction()
