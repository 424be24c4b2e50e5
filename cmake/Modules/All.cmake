# Defines every command of the package. Nothing runs on inclusion.
#
# The folders are layers: api, target, cuda, torch, base. Each uses only those after it.
include_guard(GLOBAL)

block(SCOPE_FOR VARIABLES)
  include("${CMAKE_CURRENT_LIST_DIR}/base/Files.cmake")
  _torchext_glob(modules "${CMAKE_CURRENT_LIST_DIR}" "*/*.cmake" RELATIVE "${CMAKE_CURRENT_LIST_DIR}")
  foreach(module IN LISTS modules)
    include("${CMAKE_CURRENT_LIST_DIR}/${module}")
  endforeach()
endblock()
