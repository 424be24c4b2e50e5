# Writes LOADER for the library LIBRARY_NAME beside it.
#
# A rule's output cannot be named after a target's properties, so the rule makes STAMP, whose
# depfile names the loader: deleting that runs the rule again.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../Modules/base/Report.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../Modules/base/Files.cmake")

foreach(name IN ITEMS LOADER_MARK RELEASE_PATTERN ALLOW_PATTERN REQUIREMENTS)
  _torchext_rule(${name} ${name})
endforeach()

if(EXISTS "${LOADER}")
  file(READ "${LOADER}" beginning LIMIT 100)
  if(NOT beginning MATCHES "^${LOADER_MARK}")
    _torchext_fail(
      "The loader of ${LIBRARY_NAME} would overwrite ${LOADER}, which is not a loader.\n"
      "Move that file, or set another OUTPUT_NAME or output folder."
    )
  endif()
endif()
configure_file("${TEMPLATE}" "${LOADER}" NO_SOURCE_PERMISSIONS @ONLY ESCAPE_QUOTES)

string(REGEX REPLACE "([ #])" "\\\\\\1" paths "${STAMP};${LOADER}")
string(REPLACE "$" "$$" paths "${paths}")
list(JOIN paths ": " rule)
file(WRITE "${STAMP}.d" "${rule}\n")
file(TOUCH "${STAMP}")
