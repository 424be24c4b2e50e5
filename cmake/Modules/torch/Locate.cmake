# Recognises the layouts that torch comes in: pip, conda, a libtorch folder, a system package.

# Sets <out> to the folder of the torch libraries in or around the first <hint>... that has some.
function(_torchext_torch_libraries_near out)
  set(${out} "" PARENT_SCOPE)
  foreach(hint IN ITEMS ${ARGN})
    get_filename_component(hint "${hint}" ABSOLUTE)
    _torchext_glob(packages "${hint}" "lib/python3*/site-packages/torch")
    # conda links python3.1 to python3.12.
    list(REVERSE packages)
    set(roots ${packages} "${hint}" "${hint}/torch" "${hint}/libtorch")
    # Torch_DIR, or torch.utils.cmake_prefix_path.
    if(hint MATCHES "^(.*)/(share|lib[^/]*|lib/[^/]+-linux-[^/]+)/cmake(/Torch)?$")
      list(APPEND roots "${CMAKE_MATCH_1}")
    endif()
    foreach(root IN LISTS roots)
      foreach(lib IN ITEMS lib lib64 "lib/${CMAKE_LIBRARY_ARCHITECTURE}")
        if(EXISTS "${root}/${lib}/libc10.so")
          set(${out} "${root}/${lib}" PARENT_SCOPE)
          return()
        endif()
      endforeach()
    endforeach()
  endforeach()
endfunction()

# Sets <out> to the folder of the libraries that Torch_ROOT, Torch_DIR or the CMAKE_PREFIX_PATH
# variable leads to, and <out>_origin. Sets <out>_refusal if one of the first two names no torch.
function(_torchext_named_torch out)
  set(${out}_refusal "")
  foreach(name IN ITEMS Torch_ROOT TORCH_ROOT Torch_DIR)
    _torchext_path_setting(hint ${name})
    if(hint)
      _torchext_torch_libraries_near(${out} "${hint}")
      set(${out}_origin "${hint_origin}")
      if(NOT ${out})
        set(
          ${out}_refusal
          "found no torch in ${hint} (from ${hint_origin}): there is no lib/libc10.so.\nName a libtorch folder, a conda prefix or a torch package folder."
        )
      endif()
      return(PROPAGATE ${out} ${out}_origin ${out}_refusal)
    endif()
  endforeach()
  _torchext_torch_libraries_near(${out} ${CMAKE_PREFIX_PATH})
  set(${out}_origin CMAKE_PREFIX_PATH)
  return(PROPAGATE ${out} ${out}_origin ${out}_refusal)
endfunction()

function(_torchext_same_torch out lib_dir other_lib_dir)
  file(REAL_PATH "${lib_dir}/libc10.so" one)
  file(REAL_PATH "${other_lib_dir}/libc10.so" other)
  string(COMPARE EQUAL "${one}" "${other}" same)
  set(${out} ${same} PARENT_SCOPE)
endfunction()

# Makes the next build reconfigure when this torch is replaced.
function(_torchext_watch_torch root prefix lib_dir)
  set(in_root "${root}/version.py" "${root}/build-version" "${root}/lib")
  # conda and uv keep the files' old dates, but the folders that they change get new ones.
  foreach(path IN ITEMS "${lib_dir}/libc10.so" "${prefix}/conda-meta" ${in_root})
    if(EXISTS "${path}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    endif()
  endforeach()
  # A link that is pointed at another torch changes the date of the folder that it is in.
  set(path "${root}")
  cmake_path(GET path PARENT_PATH parent)
  while(NOT path STREQUAL parent)
    if(IS_SYMLINK "${path}" AND NOT parent STREQUAL CMAKE_BINARY_DIR)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${parent}")
    endif()
    set(path "${parent}")
    cmake_path(GET path PARENT_PATH parent)
  endwhile()
  # An unpacked archive keeps its folders' dates too; its list of files differs between releases.
  if(NOT root MATCHES "-packages/torch$" AND NOT EXISTS "${prefix}/conda-meta")
    foreach(pattern IN ITEMS "lib/*.so*" "include/ATen/ops/*_ops.h" "include/c10/*/*.h")
      _torchext_glob(unused "${root}" "${pattern}" CONFIGURE_DEPENDS)
    endforeach()
  endif()
endfunction()
