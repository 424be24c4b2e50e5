# Makes find_package(TorchExtension) in the parent project find this source tree. The parent
# has to make that call itself, because CUDA must be enabled in its folder, not in this one.

foreach(pair IN ITEMS "config:Config" "config-version:ConfigVersion")
  string(REGEX MATCH "(.*):(.*)" pair "${pair}")
  file(
    WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/torchextension-${CMAKE_MATCH_1}.cmake"
    "include([==[${CMAKE_CURRENT_LIST_DIR}/TorchExtension${CMAKE_MATCH_2}.cmake]==])\n"
  )
endforeach()

# If it does not, its first torch_add_* call does; find_package then replaces these macros.
if(NOT COMMAND torch_add_extension)
  macro(torch_add_extension)
    find_package(TorchExtension REQUIRED)
    torch_add_extension(${ARGV})
  endmacro()
  macro(torch_add_library)
    find_package(TorchExtension REQUIRED)
    torch_add_library(${ARGV})
  endmacro()
endif()
