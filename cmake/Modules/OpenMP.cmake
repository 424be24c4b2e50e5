# Makes at::parallel_for parallel, on the OpenMP runtime that torch loads. A second runtime
# would split the threads' state, so FindOpenMP's choice (the compiler's own) will not do.

function(_torchext_add_openmp target)
  set(runtime -l:libgomp.so.1)
  # Older wheels carry a renamed copy.
  _torchext_glob(renamed "${torch_lib_dir}" "libgomp-*.so*")
  if(renamed)
    list(GET renamed 0 runtime)
  endif()
  # conda's libgomp.so.1 is usually a link to LLVM's runtime, which serves both compilers.
  set(llvm_runtime "")
  if(EXISTS "${torch_lib_dir}/libgomp.so.1")
    file(REAL_PATH "${torch_lib_dir}/libgomp.so.1" real_runtime)
    if(real_runtime MATCHES "/libi?omp[^/]*$" AND EXISTS "${torch_prefix}/include/omp.h")
      set(llvm_runtime "${real_runtime}")
    endif()
  endif()

  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR llvm_runtime)
    set(options "$<$<COMPILE_LANGUAGE:C,CXX>:-fopenmp>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>")
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
      set(runtime "${llvm_runtime}")
    endif()
  else()
    _torchext_package_file(header runtime/parallel_on_libgomp.h)
    set(options "$<$<COMPILE_LANGUAGE:CXX,CUDA>:SHELL:-include \"${header}\">")
    _torchext_status(
      "Clang cannot target torch's libgomp: at::parallel_for is parallel, but `#pragma omp` needs GCC"
    )
  endif()
  # These land after the user's options, so a user's -fno-openmp has to remove them.
  target_compile_options(
    ${target}
    INTERFACE "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:_TORCHEXT_NO_OPENMP>>>:${options}>"
  )
  target_link_libraries(${target} INTERFACE "${runtime}")
endfunction()
