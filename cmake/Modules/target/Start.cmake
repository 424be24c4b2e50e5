# What torch_add_extension and torch_add_library both do at the call. Whatever depends on
# settings that the user may still change waits for Steps.cmake.

# <kind> is ops, module or library. <arg> is the prefix under which the public command parsed its
# arguments; this reads those that both commands share.
function(_torchext_start_target target kind arg)
  set_target_properties(${target} PROPERTIES _TORCHEXT_KIND ${kind} POSITION_INDEPENDENT_CODE TRUE)
  set_property(TARGET ${target} APPEND PROPERTY SOURCES ${${arg}_SOURCES})
  _torchext_link(${target} TorchExtension::torch)

  if(${arg}_CUDA_SOURCES OR ${arg}_CUDA_DEFINITIONS)
    _torchext_builds_optional_cuda(with_cuda ${target})
    if(with_cuda)
      set_property(TARGET ${target} APPEND PROPERTY SOURCES ${${arg}_CUDA_SOURCES})
      _torchext_define(${target} ${${arg}_CUDA_DEFINITIONS})
      _torchext_link(${target} TorchExtension::cuda)
    endif()
  endif()

  if(DEFINED ${arg}_STABLE_ABI)
    _torchext_set_up_stable_abi(${target} "${${arg}_STABLE_ABI}")
  endif()

  # The property keeps the user's spelling, and may be set again, until the target is finished.
  if(kind STREQUAL "library" OR "${${arg}_CUDA_ARCHITECTURES}" STREQUAL "")
    _torchext_requested_architectures(architectures)
    set_property(TARGET ${target} PROPERTY _TORCHEXT_INHERITED "${architectures}")
    set_property(TARGET ${target} PROPERTY _TORCHEXT_INHERITED_ORIGIN "${architectures_origin}")
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  else()
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${${arg}_CUDA_ARCHITECTURES}")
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
