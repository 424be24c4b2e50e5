# Makes at::parallel_for parallel, on the OpenMP runtime that torch loads. A second runtime
# would split the threads' state, so FindOpenMP's choice (the compiler's own) will not do.

# The values of the entries <tags> in the dynamic section of <library>.
function(_torchext_dynamic_entries out library tags)
  if(NOT CMAKE_READELF)
    _torchext_fail("TorchExtension needs readelf to read ${library}. Install binutils, or set CMAKE_READELF.")
  endif()
  execute_process(COMMAND "${CMAKE_READELF}" --dynamic "${library}" OUTPUT_VARIABLE text ERROR_QUIET)
  string(REGEX MATCHALL "\\((${tags})\\)[^\n[]*\\[[^\n]*\\]" entries "${text}")
  list(TRANSFORM entries REPLACE "^[^[]*\\[(.*)\\]$" "\\1")
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# Sets <out> to the name under which libtorch_cpu.so needs its runtime, and <out>_folder to where
# its own search path finds that. Each is empty if there is none.
function(_torchext_torchs_openmp_runtime out lib_dir)
  _torchext_dynamic_entries(names "${lib_dir}/libtorch_cpu.so" NEEDED)
  _torchext_rule(pattern OPENMP_PATTERN)
  list(FILTER names INCLUDE REGEX "${pattern}")
  list(POP_FRONT names name)
  set(${out} "${name}" PARENT_SCOPE)
  set(${out}_folder "" PARENT_SCOPE)
  _torchext_dynamic_entries(folders "${lib_dir}/libtorch_cpu.so" "RPATH|RUNPATH")
  string(REPLACE ":" ";" folders "${folders}")
  string(REPLACE "\${ORIGIN}" "$ORIGIN" folders "${folders}")
  string(REPLACE "$ORIGIN" "${lib_dir}" folders "${folders}")
  foreach(folder IN LISTS folders lib_dir)
    if(name AND EXISTS "${folder}/${name}")
      get_filename_component(folder "${folder}" ABSOLUTE)
      set(${out}_folder "${folder}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# The compile option for <language>, as a generator expression; nothing for a torch without OpenMP.
function(_torchext_openmp_option out language)
  _torchext_get_facts(openmp_way)
  set(option "")
  if(openmp_way STREQUAL "flag" AND language STREQUAL "CUDA")
    set(option "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>")
  elseif(openmp_way STREQUAL "flag")
    set(option "$<$<COMPILE_LANGUAGE:${language}>:-fopenmp>")
  elseif(openmp_way STREQUAL "header" AND NOT language STREQUAL "C")
    _torchext_package_file(header runtime/parallel_on_libgomp.h)
    set(option "$<$<COMPILE_LANGUAGE:${language}>:SHELL:-include \"${header}\">")
  endif()
  set(${out} "${option}" PARENT_SCOPE)
endfunction()

# Adds torch's runtime to the imported <target>. These facts are empty for a torch without OpenMP:
#   openmp_runtime  its SONAME
#   openmp_link     the link item
#   openmp_way      "flag" for -fopenmp, or "header" for runtime/parallel_on_libgomp.h
function(_torchext_add_openmp target)
  _torchext_get_facts(torch_prefix torch_lib_dir torch_threading)
  set(openmp_runtime "")
  set(openmp_link "")
  set(openmp_way "")
  if(NOT torch_threading STREQUAL "OpenMP")
    _torchext_set_facts(openmp_runtime openmp_link openmp_way)
    return()
  endif()
  _torchext_torchs_openmp_runtime(runtime "${torch_lib_dir}")
  # conda's libgomp.so.1 is usually a link to LLVM's runtime, which serves both compilers.
  set(openmp_runtime "${runtime}")
  if(runtime_folder)
    _torchext_dynamic_entries(soname "${runtime_folder}/${runtime}" SONAME)
    if(soname)
      set(openmp_runtime "${soname}")
    endif()
    target_link_directories(${target} INTERFACE "${runtime_folder}")
  elseif(NOT runtime)
    set(runtime libgomp.so.1) # torch loads no runtime, so any will do
  endif()
  # A library that makes no call to it does not need it, and so loads under any torch's.
  set(openmp_link "-Wl,--as-needed,-l:${runtime},--pop-state")
  target_link_libraries(${target} INTERFACE "-Wl,--push-state ${openmp_link}")

  set(openmp_way flag)
  if(
    CMAKE_CXX_COMPILER_ID STREQUAL "Clang"
    AND NOT (openmp_runtime MATCHES "^libi?omp" AND EXISTS "${torch_prefix}/include/omp.h")
  )
    set(openmp_way header)
    _torchext_status(
      "Clang cannot target torch's libgomp: at::parallel_for is parallel, but `#pragma omp` needs GCC"
    )
  endif()
  _torchext_set_facts(openmp_runtime openmp_link openmp_way)

  # Targets of torch_add_* get it from target/Defaults.cmake, where a user's -fno-openmp wins.
  foreach(language IN ITEMS C CXX CUDA)
    _torchext_openmp_option(option ${language})
    target_compile_options(
      ${target}
      INTERFACE "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:_TORCHEXT_KIND>>>:${option}>"
    )
  endforeach()
endfunction()

# Calls bind to the first runtime on the link line, and CMake puts the user's own -lgomp or
# OpenMP::OpenMP_CXX before what an imported target brings.
function(_torchext_link_openmp_first target)
  _torchext_get_facts(openmp_link)
  if(openmp_link)
    _torchext_property(items ${target} LINK_LIBRARIES)
    # Spelled in another way than torch's own item, which CMake would take as the same.
    string(REPLACE "-Wl," "-Wl,--push-state," first "${openmp_link}")
    set_property(TARGET ${target} PROPERTY LINK_LIBRARIES "${first};${items}")
  endif()
endfunction()
