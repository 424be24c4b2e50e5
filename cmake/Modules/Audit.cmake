# The link audit: after each link, torchext resolves the library as the dynamic loader would.
#
# Target properties:
#   _TORCHEXT_AUDIT_OPTIONS  the torch to check against, and the findings to allow
#   _TORCHEXT_ARCHIVES       the static libraries and objects that it links, to name in findings

# Called before the user can add a step, so that theirs (strip, copy) see an audited library.
function(_torchext_add_audit target)
  set(inputs "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.torchext/inputs$<CONFIG>.txt")
  set(archives "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},_TORCHEXT_ARCHIVES>>")
  file(
    GENERATE OUTPUT "${inputs}"
    CONTENT "$<JOIN:$<TARGET_OBJECTS:${target}>;$<REMOVE_DUPLICATES:${archives}>,\n>\n"
    TARGET ${target}
    CONDITION "$<COMPILE_LANGUAGE:CXX>"
  )
  add_custom_command(
    TARGET ${target}
    POST_BUILD
    COMMAND
      TorchExtension::torchext audit "$<TARGET_FILE:${target}>" "${inputs}"
      "$<TARGET_PROPERTY:${target},_TORCHEXT_AUDIT_OPTIONS>"
    COMMAND_EXPAND_LISTS
    VERBATIM
  )
endfunction()

# Records the archives and objects that the current folder can see among <target>'s links.
function(_torchext_note_archives target)
  _torchext_link_closure(closure ${target})
  list(FILTER closure EXCLUDE REGEX "^TorchExtension::")
  _torchext_property(items ${target} LINK_LIBRARIES)
  set(archives "")
  foreach(library IN LISTS closure)
    get_target_property(type ${library} TYPE)
    if(type MATCHES "^(STATIC|UNKNOWN)_")
      list(APPEND archives "$<TARGET_FILE:${library}>")
    elseif(type MATCHES "^OBJECT_")
      list(APPEND archives "$<TARGET_OBJECTS:${library}>")
    endif()
    _torchext_property(more ${library} INTERFACE_LINK_LIBRARIES)
    list(APPEND items "${more}")
  endforeach()
  _torchext_evaluate(items "${items}" "" 1)
  list(FILTER items INCLUDE REGEX "^/.*\\.[ao]$")
  set_property(TARGET ${target} APPEND PROPERTY _TORCHEXT_ARCHIVES ${archives} ${items})
endfunction()

function(_torchext_finish_audit target)
  _torchext_note_archives(${target})
  _torchext_load_facts(torch_root python_executable python_problem)
  _torchext_property(kind ${target} _TORCHEXT_KIND)
  _torchext_folder_variable(allowed ${target} TORCH_EXTENSION_ALLOW)
  _torchext_property(has_install_rpath ${target} BUILD_WITH_INSTALL_RPATH)
  _torchext_property(has_no_rpath ${target} SKIP_BUILD_RPATH)
  if(has_install_rpath OR has_no_rpath OR CMAKE_SKIP_RPATH)
    # Its helpers are meant to be found only once it is installed.
    list(APPEND allowed missing-library)
  endif()
  list(JOIN allowed "," allowed)

  set(options "--allow=${allowed}")
  # A helper may take symbols from the library that loads it, and is audited as part of that.
  # The libraries of a cross build's machine are not here to be looked at.
  if(NOT kind STREQUAL "library" AND NOT CMAKE_CROSSCOMPILING)
    if(python_problem)
      list(APPEND options "--torch=${torch_root}")
    else()
      list(APPEND options "--python=${python_executable}")
    endif()
  endif()
  set_property(TARGET ${target} PROPERTY _TORCHEXT_AUDIT_OPTIONS "${options}")
endfunction()
