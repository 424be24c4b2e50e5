# Reading and extending a target's properties.

# Like get_target_property, but an unset property is empty.
function(_torchext_property out target name)
  get_property(value TARGET ${target} PROPERTY ${name})
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# A variable as the folder that created <target> left it.
function(_torchext_folder_variable out target name)
  get_target_property(folder ${target} BINARY_DIR)
  get_directory_property(value DIRECTORY "${folder}" DEFINITION ${name})
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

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
    PROPERTIES SKIP_PRECOMPILE_HEADERS TRUE SKIP_UNITY_BUILD_INCLUSION TRUE CXX_SCAN_FOR_MODULES FALSE
  )
  set(${out} "${source}" PARENT_SCOPE)
endfunction()
