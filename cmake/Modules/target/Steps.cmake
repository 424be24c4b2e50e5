# What happens to a target of torch_add_*, in order.
#
# The call itself creates the target and starts it (Start.cmake), and adds its loader, tests and
# install rules. The steps below run once the whole project has been read, so that sources, links,
# flags and properties that were added after the call all count.

# The first two passes add links, which the next must see on every target.
function(_torchext_finish_targets)
  get_property(targets GLOBAL PROPERTY _torchext_targets)
  foreach(pass IN ITEMS _torchext_add_own_kernels _torchext_link_cuda_if_embedded _torchext_finish_target)
    _torchext_forget_link_graph()
    foreach(target IN LISTS targets)
      cmake_language(CALL ${pass} ${target})
    endforeach()
  endforeach()
  _torchext_finish_consumers()
endfunction()

function(_torchext_finish_target target)
  _torchext_property(kind ${target} _TORCHEXT_KIND)
  get_target_property(type ${target} TYPE)

  set_property(TARGET ${target} PROPERTY _TORCHEXT_LANGUAGES CXX)
  _torchext_finish_c(${target})
  _torchext_finish_cuda(${target})
  _torchext_apply_defaults(${target})
  _torchext_add_launcher(${target})
  _torchext_finish_parts(${target})
  _torchext_check_pybind11(${target})
  if(NOT kind STREQUAL "library")
    _torchext_check_import_name(${target})
    _torchext_finish_tests(${target})
  endif()
  if(type MATCHES "^(SHARED|MODULE)_")
    _torchext_fill_fingerprint(${target})
    _torchext_add_launch_guard(${target})
    _torchext_add_audit(${target})
    _torchext_honour_version(${target})
    _torchext_set_install_rpath(${target})
    _torchext_link_openmp_first(${target})
  endif()
endfunction()

function(_torchext_finish_later target)
  get_directory_property(neighbours _TORCHEXT_TARGETS)
  if(NOT neighbours)
    cmake_language(DEFER CALL _torchext_finish_folder)
  endif()
  set_property(DIRECTORY APPEND PROPERTY _TORCHEXT_TARGETS ${target})
  get_property(targets GLOBAL PROPERTY _torchext_targets)
  if(NOT targets)
    # Deferred twice, to run after every other deferred call.
    cmake_language(
      DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL cmake_language
      DEFER
      CALL _torchext_finish_targets
    )
  endif()
  set_property(GLOBAL APPEND PROPERTY _torchext_targets ${target})
endfunction()

# What can be seen or done only in the targets' own folder.
function(_torchext_finish_folder)
  _torchext_forget_link_graph()
  _torchext_note_local_imports(imported)
  get_directory_property(targets _TORCHEXT_TARGETS)
  set_property(DIRECTORY PROPERTY _TORCHEXT_TARGETS)
  foreach(target IN LISTS targets)
    if(imported)
      _torchext_linked_flags(flags ${target})
      set_property(TARGET ${target} PROPERTY _TORCHEXT_LINKED_FLAGS "${flags}")
    endif()
    _torchext_add_cuda_test_if_certain(${target})
  endforeach()
endfunction()
