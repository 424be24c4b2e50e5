# scikit-build-core searches Python packages, but the CMake package is in the environment's prefix.
# Sets _torchext_installed to it.
foreach(way IN ITEMS .. ../../../..) # pip's --target, and every other scheme
  get_filename_component(
    _torchext_installed
    "${CMAKE_CURRENT_LIST_DIR}/${way}/share/cmake/TorchExtension"
    ABSOLUTE
  )
  if(EXISTS "${_torchext_installed}")
    break()
  endif()
endforeach()
