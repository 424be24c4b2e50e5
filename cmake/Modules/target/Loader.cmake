# The loader <name>.py beside an extension's library.

function(_torchext_write_loader target loader)
  _torchext_package_file(script scripts/WriteLoader.cmake)
  _torchext_package_file(template runtime/loader.py)
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.torchext/loader$<CONFIG>.stamp")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND
      "${CMAKE_COMMAND}" "-DLOADER=${loader}" "-DLIBRARY_NAME=$<TARGET_FILE_NAME:${target}>"
      "-DTEMPLATE=${template}" "-DSTAMP=${stamp}" -P "${script}"
    DEPENDS "${template}"
    DEPFILE "${stamp}.d"
    COMMENT "Writing the loader of ${target}"
    VERBATIM
  )
  target_sources(${target} PRIVATE "${stamp}")
endfunction()

function(_torchext_add_loader target no_loader)
  # The import name is the same in every configuration, whatever CMAKE_DEBUG_POSTFIX says.
  foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER "${configuration}" configuration)
    set_property(TARGET ${target} PROPERTY ${configuration}_POSTFIX)
  endforeach()
  set(loader "")
  if(no_loader)
    set_property(TARGET ${target} PROPERTY PREFIX "")
    set_property(GLOBAL PROPERTY _torchext_has_link_rules TRUE)
  else()
    set_property(TARGET ${target} PROPERTY PREFIX lib)
    set(loader "$<TARGET_FILE_DIR:${target}>/$<TARGET_FILE_BASE_NAME:${target}>.py")
    _torchext_write_loader(${target} "${loader}")
  endif()
  set_property(TARGET ${target} PROPERTY _TORCHEXT_LOADER "${loader}")

  # Before the link, so that a refusal is repeated by the next build.
  _torchext_package_file(script scripts/RefuseLeftovers.cmake)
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
  _torchext_property(prefix ${target} PREFIX)
  if(loader AND prefix STREQUAL "")
    _torchext_fail(
      "${target} [python-abi]: with an empty PREFIX, Python would import the library in place of its loader.\n"
      "Leave PREFIX alone, or pass NO_LOADER."
    )
  endif()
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
