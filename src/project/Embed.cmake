# Writes generated/project/embedded.h: the files of templates/, and where the package is.

block()
  set(folder "${CMAKE_CURRENT_LIST_DIR}/../../templates")
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*")
  list(FILTER paths EXCLUDE REGEX "__pycache__|_cache/")
  set(files "")
  foreach(path IN LISTS paths)
    file(READ "${folder}/${path}" text)
    string(APPEND files "    {\"${path}\", R\"template(${text})template\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${path}")
  endforeach()

  # pip records where its copy came from, and deletes the folder that it built in.
  set(checkout "")
  if(NOT SKBUILD)
    set(checkout "${PROJECT_SOURCE_DIR}")
  endif()
  file(RELATIVE_PATH way_to_data "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/embedded.h.in" generated/project/embedded.h @ONLY)
endblock()
