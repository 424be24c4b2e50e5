# What torch_add_extension and torch_add_library both do at the call. Whatever depends on
# settings that the user may still change waits for FinishTargets.cmake.

# A library's headers depend on its macros, so its users get them too.
function(_torchext_define target)
  _torchext_property(kind ${target} _TORCHEXT_KIND)
  if(kind STREQUAL "library")
    target_compile_definitions(${target} PUBLIC ${ARGN})
  else()
    target_compile_definitions(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# Through the properties, because target_link_libraries would force one signature on the user.
function(_torchext_link target library)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${library})
endfunction()

# Compiles runtime/<name> into <target>, apart from the user's sources, and sets <out> to its path.
function(_torchext_add_runtime_source out target name)
  _torchext_package_file(source runtime/${name})
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties(
    "${source}"
    TARGET_DIRECTORY ${target}
    PROPERTIES SKIP_PRECOMPILE_HEADERS TRUE SKIP_UNITY_BUILD_INCLUSION TRUE
  )
  set(${out} "${source}" PARENT_SCOPE)
endfunction()

# Whether CUDA_SOURCES and their kin are built. Only a CPU torch or the user may leave them out.
function(_torchext_builds_optional_cuda out target)
  _torchext_load_facts(torch_cuda_version cuda_wanted)
  set(${out} FALSE PARENT_SCOPE)
  if(NOT torch_cuda_version OR NOT cuda_wanted)
    message(STATUS "${target}: its optional CUDA code is left out")
    return()
  endif()
  _torchext_cuda_obstacle(obstacle "${CMAKE_CUDA_COMPILER_LOADED}")
  if(obstacle MATCHES "^\\[cuda-missing\\]: (.*)$")
    _torchext_finding(obstacle cuda-missing "${CMAKE_MATCH_1}")
  elseif(NOT obstacle)
    set(${out} TRUE PARENT_SCOPE)
  endif()
  if(obstacle)
    _torchext_fail("${target} ${obstacle}")
  endif()
endfunction()

# Reads the caller's arg_SOURCES, arg_CUDA_SOURCES, arg_CUDA_DEFINITIONS, arg_CUDA_ARCHITECTURES
# and arg_STABLE_ABI.
function(_torchext_set_up_target target kind)
  set_target_properties(${target} PROPERTIES _TORCHEXT_KIND ${kind} POSITION_INDEPENDENT_CODE TRUE)
  set_property(TARGET ${target} APPEND PROPERTY SOURCES ${arg_SOURCES})
  _torchext_link(${target} TorchExtension::torch)

  if(arg_CUDA_SOURCES OR arg_CUDA_DEFINITIONS)
    _torchext_builds_optional_cuda(with_cuda ${target})
    if(with_cuda)
      set_property(TARGET ${target} APPEND PROPERTY SOURCES ${arg_CUDA_SOURCES})
      _torchext_define(${target} ${arg_CUDA_DEFINITIONS})
      _torchext_link(${target} TorchExtension::cuda)
    endif()
  endif()

  if(DEFINED arg_STABLE_ABI)
    _torchext_set_up_stable_abi(${target} "${arg_STABLE_ABI}")
  endif()

  # The property keeps the user's spelling, and may be set again, until the target is finished.
  if("${arg_CUDA_ARCHITECTURES}" STREQUAL "")
    _torchext_requested_architectures(architectures)
    set_property(TARGET ${target} PROPERTY _TORCHEXT_INHERITED "${architectures}")
    set_property(TARGET ${target} PROPERTY _TORCHEXT_INHERITED_ORIGIN "${architectures_origin}")
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  else()
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${arg_CUDA_ARCHITECTURES}")
  endif()

  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(SHARED|MODULE)_")
    _torchext_add_fingerprint(${target})
  else()
    # CMake refuses a library with no source, which is what CUDA_SOURCES alone give under a CPU torch.
    _torchext_property(sources ${target} SOURCES)
    if(NOT sources)
      _torchext_add_runtime_source(source ${target} empty.cpp)
    endif()
  endif()
  _torchext_forget_link_graph()
  _torchext_finish_later(${target})
endfunction()

# Without the C language CMake drops .c files in silence, and enabling it for everyone would
# slow every configure. A language lives in variables, so the torch_add_* function that
# calls this macro hands them to its caller.
macro(_torchext_enable_c_for target)
  _torchext_sources_in(c_sources ${target} C c 1)
  if(c_sources AND NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
    get_cmake_property(variables VARIABLES)
    list(FILTER variables INCLUDE REGEX "^_*CMAKE_(.*_)?(C[0-9]*|GNUCC)(_|$)")
    foreach(variable IN LISTS variables)
      if(NOT DEFINED CACHE{${variable}} OR NOT "${${variable}}" STREQUAL "$CACHE{${variable}}")
        set(${variable} "${${variable}}" PARENT_SCOPE)
      endif()
    endforeach()
  endif()
endmacro()
