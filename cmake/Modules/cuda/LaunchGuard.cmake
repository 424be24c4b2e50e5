# Builds runtime/launch_guard.cpp into a library that holds kernels.

function(_torchext_add_launch_guard target)
  _torchext_embedded_architectures(all_codes ${target})
  if(NOT all_codes)
    return()
  endif()
  list(JOIN all_codes " " text)
  set_property(TARGET ${target} PROPERTY _TORCHEXT_ARCHITECTURES_TEXT "${text}")
  set_property(TARGET ${target} PROPERTY _TORCHEXT_NAME "$<TARGET_FILE_BASE_NAME:${target}>")

  # The targets of a folder share a source's properties, so these read the target being built.
  _torchext_add_runtime_source(source ${target} launch_guard.cpp)
  set_property(
    SOURCE "${source}" TARGET_DIRECTORY ${target}
    PROPERTY
      COMPILE_DEFINITIONS
        "TORCHEXT_NAME=\"$<GENEX_EVAL:$<TARGET_PROPERTY:_TORCHEXT_NAME>>\""
        "TORCHEXT_ARCHITECTURES=\"$<TARGET_PROPERTY:_TORCHEXT_ARCHITECTURES_TEXT>\""
  )

  _torchext_get_facts(toolkit_version)
  set(launchers cudaLaunchKernel cudaLaunchCooperativeKernel cudaLaunchKernelExC)
  if(toolkit_version VERSION_GREATER_EQUAL 13)
    list(APPEND launchers __cudaLaunchKernel)
  endif()
  list(TRANSFORM launchers REPLACE "^.+$" "\\0;\\0_ptsz")
  set(occupancy cudaOccupancyMaxActiveBlocksPerMultiprocessor)
  set(queries cudaFuncGetAttributes ${occupancy}WithFlags ${occupancy})
  foreach(name IN ITEMS ${launchers} __cudaRegisterFunction ${queries})
    target_link_options(${target} PRIVATE "$<HOST_LINK:LINKER:--wrap=${name}>")
  endforeach()
endfunction()
