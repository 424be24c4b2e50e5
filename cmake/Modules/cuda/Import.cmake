# The target TorchExtension::cuda.

# Sets <out> to the shared CUDA runtime that torch loads, else to the toolkit's.
function(_torchext_cuda_runtime out)
  _torchext_get_facts(torch_root torch_lib_dir)
  set(major ${CUDAToolkit_VERSION_MAJOR})
  set(wheels "${torch_root}/../nvidia")
  foreach(folder IN ITEMS "${torch_lib_dir}" "${wheels}/cu${major}/lib" "${wheels}/cuda_runtime/lib")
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
  _torchext_get_facts(torch_root torch_prefix torch_lib_dir)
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

  if(NOT has_cublas)
    _torchext_glob(libraries "${torch_root}/.." "nvidia/*/lib/lib*.so.*")
    _torchext_link_libraries(links torchs-cuda-libraries ${libraries})
    target_link_directories(${target} INTERFACE "${links}")
  endif()
  # conda's compiler does not search the system's headers, which the target's C++ files may use.
  _torchext_get_facts(toolkit_host)
  if(toolkit_host MATCHES "-conda-linux-gnu-" AND NOT CMAKE_CXX_COMPILER MATCHES "-conda-linux-gnu-")
    target_compile_options(
      ${target}
      INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-idirafter/usr/include>"
    )
  endif()

  _torchext_rule(flags CUDA_FLAGS)
  string(REGEX MATCHALL "__[A-Z0-9_]+" macros "${flags}")
  string(REGEX MATCHALL "--[^ ]+" options "${flags}")
  target_compile_definitions(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${macros}>")
  target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
  _torchext_is_allowed(any_host host-compiler)
  if(any_host)
    target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-allow-unsupported-compiler>")
    target_link_options(${target} INTERFACE "$<DEVICE_LINK:-allow-unsupported-compiler>")
  endif()
endfunction()
