# The loader <name>.py beside an extension's library.

function(_torchext_add_loader target no_loader)
  set(loader "")
  if(no_loader)
    set_property(TARGET ${target} PROPERTY PREFIX "")
  else()
    set(loader "$<TARGET_FILE_DIR:${target}>/$<TARGET_FILE_BASE_NAME:${target}>.py")
    _torchext_package_file(template_file runtime/loader.py)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${template_file}")
  endif()
  set_property(TARGET ${target} PROPERTY _TORCHEXT_LOADER "${loader}")

  # Before the link, so that a refusal is repeated by the next build.
  _torchext_package_file(script scripts/PlaceLoader.cmake)
  _torchext_is_allowed(allow_stale stale-binary)
  add_custom_command(
    TARGET ${target}
    PRE_LINK
    COMMAND
      "${CMAKE_COMMAND}" "-DLIBRARY=$<TARGET_FILE:${target}>" "-DNAME=$<TARGET_FILE_BASE_NAME:${target}>"
      "-DLOADER=${loader}" "-DTORCH_EXTENSION_ALLOW=$<$<BOOL:${allow_stale}>:stale-binary>" -P "${script}"
    VERBATIM
  )
endfunction()

# The name goes into a file name, the fingerprint, the loader and, for a module, a C identifier.
function(_torchext_check_import_name target)
  _torchext_property(kind ${target} _TORCHEXT_KIND)
  _torchext_property(loader ${target} _TORCHEXT_LOADER)
  _torchext_property(name ${target} OUTPUT_NAME)
  if(name STREQUAL "")
    set(name ${target})
  elseif(name MATCHES "\\$<")
    return()
  endif()
  if(
    (kind STREQUAL "module" AND NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    OR (loader AND name MATCHES "\\.")
    OR name MATCHES "[\"\\/;#]"
  )
    _torchext_fail(
      "${target} [python-abi]: Python cannot import the name \"${name}\".\n"
      "Set OUTPUT_NAME to an identifier; to put it in a package, use DESTINATION or LIBRARY_OUTPUT_DIRECTORY."
    )
  endif()
endfunction()
