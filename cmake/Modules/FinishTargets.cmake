# Completes the targets of torch_add_* once the whole project has been read, so that
# sources, links, flags and properties that were added after the call all count.

function(_torchext_finish_later target)
  # A deferred call expands its arguments when it runs; EVAL fixes them now.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _torchext_finish_folder [[${target}]])")
  _torchext_load_facts(targets)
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

# What can be seen or done only in the target's own folder.
function(_torchext_finish_folder target)
  # An imported target may be visible here alone.
  _torchext_linked_flags(flags ${target})
  set_property(TARGET ${target} PROPERTY _TORCHEXT_LINKED_FLAGS "${flags}")
  _torchext_note_archives(${target})
  _torchext_add_cuda_test_if_certain(${target})
endfunction()

function(_torchext_finish_targets)
  _torchext_load_facts(targets)
  foreach(target IN LISTS targets)
    _torchext_settle_cuda(${target})
  endforeach()
  foreach(target IN LISTS targets)
    _torchext_finish_target(${target})
  endforeach()
  _torchext_finish_consumers()
endfunction()

function(_torchext_finish_target target)
  set(languages CXX)
  _torchext_sources_in(c_sources ${target} C c)
  if(c_sources)
    _torchext_folder_variable(c_enabled ${target} CMAKE_C_COMPILER_LOADED)
    if(NOT c_enabled)
      list(GET c_sources 0 example)
      _torchext_fail(
        "${target}: the C language is not enabled in its folder, so CMake would drop ${example}.\nAdd C to project(... LANGUAGES)."
      )
    endif()
    list(APPEND languages C)
  endif()
  _torchext_finish_cuda(uses_cuda ${target})
  if(uses_cuda)
    list(APPEND languages CUDA)
  endif()
  _torchext_apply_defaults(${target} ${languages})
  _torchext_add_launcher(${target} ${languages})

  _torchext_property(parts ${target} _TORCHEXT_PARTS)
  foreach(part IN LISTS parts)
    _torchext_mirror_settings(${target} ${part})
  endforeach()

  _torchext_property(kind ${target} _TORCHEXT_KIND)
  _torchext_link_closure(closure ${target})
  if(TorchExtension::python IN_LIST closure)
    _torchext_check_pybind11(${target})
  endif()
  if(NOT kind STREQUAL "library")
    _torchext_check_import_name(${target})
    _torchext_finish_tests(${target})
  endif()
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(SHARED|MODULE)_")
    _torchext_embedded_architectures(${target})
    _torchext_fill_fingerprint(${target} ${uses_cuda} "${all_codes}" "${part_codes}")
    _torchext_add_launch_guard(${target} "${all_codes}")
    _torchext_finish_audit(${target})
    _torchext_set_install_rpath(${target})
  endif()
endfunction()
