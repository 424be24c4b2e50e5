include("${CMAKE_CURRENT_LIST_DIR}/Locate.cmake")
include("${_torchext_installed}/TorchExtensionConfigVersion.cmake")
