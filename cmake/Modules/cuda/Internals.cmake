# What relies on details of CMake and of the CUDA toolkit that neither documents. Each function has
# a test that fails when its detail changes; docs/architecture.md lists them.

# Sets <out> to nvcc's extra flags for the two programs by which CMake identifies it.
function(_torchext_identification_flags out toolkit_version)
  set(flags "")
  _torchext_is_allowed(any_host host-compiler)
  if(any_host)
    string(APPEND flags " -allow-unsupported-compiler")
  endif()

  # Those programs spend three quarters of their time in CUDA's maths headers, which they do not use.
  # Defining the headers' include guards skips them. NVIDIA may rename those, so this is done only
  # for tested versions, and only if the user gives no flags.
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

# After torch moves to another CUDA release, CMake would keep the old compiler and libraries. This
# relies on the name of CMake's compiler file, and of FindCUDAToolkit's cache entries.
function(_torchext_forget_other_toolkit nvcc version host)
  set(identity "${nvcc}|${version}|${host}")
  if(
    NOT "${_TORCHEXT_ENABLED_TOOLKIT}" STREQUAL identity
    AND (DEFINED _TORCHEXT_ENABLED_TOOLKIT OR DEFINED CACHE{CUDAToolkit_BIN_DIR})
  )
    file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
    _torchext_scratch_dir(links cuda-libraries)
    _torchext_scratch_dir(torchs_links torchs-cuda-libraries)
    file(REMOVE_RECURSE "${links}" "${torchs_links}")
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

# CMAKE_CUDA_ARCHITECTURES if a user set it: not if this package did, nor if CMake cached nvcc's
# default. This relies on the help text that CMake gives that cache entry.
function(_torchext_users_cmake_architectures out)
  set(value "${CMAKE_CUDA_ARCHITECTURES}")
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(DEFINED _torchext_published_architectures AND value STREQUAL _torchext_published_architectures)
    set(value "${_torchext_replaced_architectures}")
    # Our variable hides an entry that the project cached after find_package.
    if(value STREQUAL "" AND NOT help STREQUAL "CUDA architectures")
      set(value "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
    endif()
  elseif(help STREQUAL "CUDA architectures")
    set(cached "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
    if(NOT DEFINED _TORCHEXT_CACHED_BY_CMAKE)
      set(_TORCHEXT_CACHED_BY_CMAKE "${cached}" CACHE INTERNAL "")
    endif()
    # A cache editor keeps the help text, so the value must be the first one seen too.
    # With that blanked for a moment, only a normal variable shows.
    if(cached STREQUAL _TORCHEXT_CACHED_BY_CMAKE)
      set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "")
      set(value "${CMAKE_CUDA_ARCHITECTURES}")
      set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "${cached}")
    endif()
  endif()
  if(value MATCHES "^(OFF|Off|off|FALSE|False|false)$")
    set(value "")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# The architectures that <nvcc> can build. Only its help text lists the "a" and "f" variants.
function(_torchext_buildable_architectures out nvcc)
  execute_process(COMMAND "${nvcc}" --help OUTPUT_VARIABLE help)
  string(REGEX MATCHALL "'sm_[0-9]+[af]?'" names "${help}")
  list(TRANSFORM names REPLACE "'sm_(.*)'" "\\1")
  list(REMOVE_DUPLICATES names)
  list(SORT names COMPARE NATURAL)
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# The GPUs of this machine, as "sm_90;sm_100", from the program that nvcc runs for -arch=native.
function(_torchext_native_architectures out nvcc)
  cmake_path(REPLACE_FILENAME nvcc __nvcc_device_query OUTPUT_VARIABLE query)
  execute_process(COMMAND "${query}" RESULT_VARIABLE status OUTPUT_VARIABLE answer ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(answer "")
  endif()
  string(REGEX MATCHALL "[0-9][0-9]+" names "${answer}")
  list(TRANSFORM names PREPEND sm_)
  set(${out} "${names}" PARENT_SCOPE)
endfunction()
