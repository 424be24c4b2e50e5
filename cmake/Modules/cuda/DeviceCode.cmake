# Which architectures a target is built for, and which its file holds.
#
# Target properties:
#   _TORCHEXT_WANTED  the architectures that the target is built for
#   _TORCHEXT_CODES   those that its own sources give it; empty with no CUDA source

# A file that depends on an unknown condition counts only where CUDA can be built.
function(_torchext_cuda_sources out target)
  _torchext_targets_cuda_obstacle(obstacle ${target})
  string(COMPARE EQUAL "${obstacle}" "" assumed)
  _torchext_sources_in(sources ${target} CUDA ${assumed})
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

# Sets <out> to the architectures that nvcc flags of the user's ask for.
function(_torchext_architectures_of_raw_flags out target)
  _torchext_user_flags(flags ${target} CUDA)
  _torchext_architectures_in_flags(codes "${flags}")
  if(flags MATCHES " (-arch|--gpu-architecture)[= ](native|all-major|all) ")
    _torchext_require_architectures(named ${target} ${CMAKE_MATCH_2} "its flag -arch=${CMAKE_MATCH_2}")
    list(APPEND codes ${named})
  endif()
  set(${out} "${codes}" PARENT_SCOPE)
endfunction()

# With device LTO, nvlink emits machine code only, so the PTX in <codes> becomes machine code.
function(_torchext_fit_device_lto out target codes)
  _torchext_folder_variable(build_type ${target} CMAKE_BUILD_TYPE)
  string(TOUPPER "${build_type}" build_type)
  _torchext_property(lto ${target} INTERPROCEDURAL_OPTIMIZATION_${build_type})
  if(lto STREQUAL "")
    _torchext_property(lto ${target} INTERPROCEDURAL_OPTIMIZATION)
  endif()
  _torchext_property(separable ${target} CUDA_SEPARABLE_COMPILATION)
  if(lto AND separable AND codes MATCHES "compute_")
    message(STATUS "${target}: device LTO leaves no PTX, so it will not run on later GPUs")
    list(TRANSFORM codes REPLACE "^compute_" "sm_")
  endif()
  set(${out} "${codes}" PARENT_SCOPE)
endfunction()

# Gives <target> its architectures: its own list and raw flags, else <fallback>, else the project's.
function(_torchext_set_architectures target fallback)
  _torchext_property(text ${target} CUDA_ARCHITECTURES)
  set(origin "its CUDA_ARCHITECTURES")
  _torchext_architectures_of_raw_flags(raw ${target})
  _torchext_get_facts(toolkit_version toolkit_architectures)
  _torchext_judge_architectures(problem "${raw}" "${toolkit_architectures}")
  if(problem)
    _torchext_dotted_architectures(choices ${toolkit_architectures})
    _torchext_fail(
      "${target} [gpu-arch]: a -gencode or -arch flag ${problem}.\n"
      "Remove that flag from the project, or choose among those of CUDA ${toolkit_version}: ${choices}"
    )
  endif()
  if(NOT text AND fallback)
    set(text "${fallback}")
  elseif(NOT text)
    _torchext_property(origin ${target} _TORCHEXT_INHERITED_ORIGIN)
    set(text "")
    if(NOT raw)
      _torchext_property(text ${target} _TORCHEXT_INHERITED)
    endif()
  endif()

  set(codes "")
  set(architectures OFF)
  if(NOT raw OR NOT text STREQUAL "")
    _torchext_require_architectures(codes ${target} "${text}" "${origin}")
    _torchext_fit_device_lto(codes ${target} "${codes}")
    _torchext_cmake_architectures(architectures ${codes})
  endif()
  set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${architectures}")
  # The device link does not see compile options.
  foreach(code IN LISTS raw)
    string(REGEX REPLACE "^sm_" "compute_" ptx ${code})
    target_link_options(${target} PRIVATE "$<DEVICE_LINK:-gencode=arch=${ptx}$<COMMA>code=${code}>")
  endforeach()
  _torchext_sort_architectures(codes ${codes} ${raw})
  set_property(TARGET ${target} PROPERTY _TORCHEXT_WANTED "${codes}")
endfunction()

# The architectures that the sources of <library> are built for, whoever defined it.
function(_torchext_own_architectures out library)
  _torchext_property(kind ${library} _TORCHEXT_KIND)
  _torchext_property(codes ${library} _TORCHEXT_CODES)
  _torchext_cuda_sources(sources ${library})
  if(sources AND NOT kind)
    _torchext_require_cuda(${library})
    _torchext_architectures_of_raw_flags(codes ${library})
    _torchext_property(text ${library} CUDA_ARCHITECTURES)
    if(text)
      _torchext_resolve_architectures(listed "${text}" CUDA_ARCHITECTURES)
      list(APPEND codes ${listed})
    endif()
  endif()
  foreach(source IN LISTS sources)
    get_source_file_property(options "${source}" TARGET_DIRECTORY ${library} COMPILE_OPTIONS)
    get_source_file_property(flags "${source}" TARGET_DIRECTORY ${library} COMPILE_FLAGS)
    _torchext_evaluate(flags "${options} ${flags}" CUDA 0)
    _torchext_architectures_in_flags(own "${flags}")
    list(APPEND codes ${own})
  endforeach()
  set(${out} "${codes}" PARENT_SCOPE)
endfunction()

# Not empty if <library> has kernels of its own, in parts or not.
function(_torchext_own_device_code out library)
  _torchext_own_architectures(codes ${library})
  _torchext_property(parts ${library} _TORCHEXT_PARTS)
  set(${out} "${codes}${parts}" PARENT_SCOPE)
endfunction()

# For the device code in <target>'s file, sets
#   <out>          all its architectures
#   <out>_general  those of the kernels that are meant for every GPU of the build
#   <out>_parts    one comma-separated list for each torch_add_cuda_sources that is built
function(_torchext_embedded_architectures out target)
  _torchext_embedded_libraries(libraries ${target})
  _torchext_select(libraries "${libraries}" _torchext_own_device_code "")
  set(general_codes "")
  set(part_codes "")
  foreach(library IN LISTS target libraries)
    _torchext_own_architectures(codes ${library})
    list(APPEND general_codes ${codes})
    _torchext_property(parts ${library} _TORCHEXT_PARTS)
    foreach(part IN LISTS parts)
      _torchext_property(codes ${part} _TORCHEXT_CODES)
      list(JOIN codes "," codes)
      list(APPEND part_codes ${codes})
    endforeach()
  endforeach()
  _torchext_sort_architectures(${out}_general ${general_codes})
  list(REMOVE_DUPLICATES part_codes)
  set(${out}_parts "${part_codes}")
  string(REPLACE "," ";" all_codes "${general_codes};${part_codes}")
  _torchext_sort_architectures(${out} ${all_codes})
  return(PROPAGATE ${out} ${out}_general ${out}_parts)
endfunction()

# Every driver that a toolkit's runtime accepts can unpack this. The smallest form is left to the
# user, because it takes forty times as long to pack.
function(_torchext_compress_device_code target)
  _torchext_user_flags(flags ${target} CUDA)
  if(NOT flags MATCHES "-compress")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>")
  endif()
endfunction()
