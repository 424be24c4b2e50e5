# Shows clangd the compile commands of the latest build, unless pip is about to delete that.
if(NOT SKBUILD OR SKBUILD_STATE STREQUAL "editable")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  file(
    CREATE_LINK "${CMAKE_BINARY_DIR}/compile_commands.json" "${PROJECT_SOURCE_DIR}/compile_commands.json"
    RESULT unused # A read-only checkout builds all the same.
    SYMBOLIC
  )
endif()
