# Recognises the layouts that torch comes in: pip, conda, a libtorch folder, a system package.

# Sets <out> to the folder of the torch libraries in or around <hint>, or to nothing.
function(_torchext_torch_libraries_near out hint)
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
  set(${out} "" PARENT_SCOPE)
endfunction()

# The first torch among <hint>...
function(_torchext_first_torch_libraries out)
  set(lib_dir "")
  foreach(hint IN LISTS ARGN)
    if(NOT lib_dir AND hint)
      _torchext_torch_libraries_near(lib_dir "${hint}")
    endif()
  endforeach()
  set(${out} "${lib_dir}" PARENT_SCOPE)
endfunction()

function(_torchext_same_torch out lib_dir other_lib_dir)
  file(REAL_PATH "${lib_dir}/libc10.so" one)
  file(REAL_PATH "${other_lib_dir}/libc10.so" other)
  string(COMPARE EQUAL "${one}" "${other}" same)
  set(${out} ${same} PARENT_SCOPE)
endfunction()

# From the folder in which libc10.so was found, sets
#   torch_root     the Python package if there is one, else the prefix
#   torch_prefix   the folder that holds include/ATen and share/cmake; empty if none does
#   torch_lib_dir  the folder of the libraries themselves
function(_torchext_torch_layout found_lib_dir)
  string(REGEX REPLACE "/lib(64)?(/[^/]+-linux-[^/]+)?$" "" torch_root "${found_lib_dir}")
  set(torch_prefix "${torch_root}")
  set(torch_lib_dir "${found_lib_dir}")

  # conda's and Debian's Python packages only link to files in the prefix.
  file(REAL_PATH "${found_lib_dir}/libc10.so" real_library)
  cmake_path(GET real_library PARENT_PATH real_lib_dir)
  string(REGEX REPLACE "/lib(64)?(/[^/]+-linux-[^/]+)?$" "" real_prefix "${real_lib_dir}")
  if(
    IS_SYMLINK "${found_lib_dir}/libc10.so"
    AND (EXISTS "${real_prefix}/conda-meta" OR NOT EXISTS "${torch_root}/include/ATen")
  )
    set(torch_prefix "${real_prefix}")
    set(torch_lib_dir "${real_lib_dir}")
  endif()
  if(NOT EXISTS "${torch_prefix}/include/ATen/Config.h")
    set(torch_prefix "")
  endif()
  return(PROPAGATE torch_root torch_prefix torch_lib_dir)
endfunction()

# Makes the next build reconfigure when this torch is replaced.
function(_torchext_watch_torch root prefix lib_dir)
  # conda and uv keep the files' old dates, but the folders that they change get new ones.
  foreach(
    path
    IN
    ITEMS
      "${lib_dir}/libc10.so"
      "${root}/version.py"
      "${root}/build-version"
      "${root}/lib"
      "${prefix}/conda-meta"
  )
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
