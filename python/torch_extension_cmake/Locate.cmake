# scikit-build-core searches Python packages, but the CMake package is in the environment's prefix:
# the nearest folder above this one that holds it, as in _installation.py. Sets _torchext_installed.
set(_torchext_prefix "${CMAKE_CURRENT_LIST_DIR}")
while(NOT EXISTS "${_torchext_prefix}/share/cmake/TorchExtension" AND _torchext_prefix MATCHES "/.")
  cmake_path(GET _torchext_prefix PARENT_PATH _torchext_prefix)
endwhile()
set(_torchext_installed "${_torchext_prefix}/share/cmake/TorchExtension")
