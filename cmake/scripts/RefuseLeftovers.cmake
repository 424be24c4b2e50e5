# Makes sure that `import NAME` will reach LIBRARY, or its LOADER unless that is empty.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../Modules/base/Report.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../Modules/base/Files.cmake")

cmake_path(GET LIBRARY PARENT_PATH folder)
foreach(suffix IN ITEMS .so .abi3.so .cpython-*.so)
  _torchext_glob(rivals "${folder}" "${NAME}${suffix}")
  list(REMOVE_ITEM rivals "${LIBRARY}")
  # Without a loader the library is itself such a file, and Python tries a plain .so last.
  if(rivals AND (LOADER OR LIBRARY MATCHES "/[^/.]*\\.so$"))
    list(GET rivals 0 rival)
    _torchext_refuse(
      "${NAME}"
      stale-binary
      "`import ${NAME}` would load ${rival}, which is left from another build, in place of ${LIBRARY}.\nDelete it."
    )
  endif()
endforeach()
