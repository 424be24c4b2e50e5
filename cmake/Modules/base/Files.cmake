# Finding and reading files, the package's own among them.

# file(GLOB) below a folder whose own name may hold glob characters.
function(_torchext_glob out folder pattern)
  string(REGEX REPLACE "([][*?])" "[\\1]" folder "${folder}")
  file(GLOB matches ${ARGN} "${folder}/${pattern}")
  set(${out} "${matches}" PARENT_SCOPE)
endfunction()

# Sets <out> to the first group of <regex> in the first of <file>... that matches.
function(_torchext_search_files out regex)
  foreach(path IN LISTS ARGN)
    if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
      file(READ "${path}" text)
      if(text MATCHES "${regex}")
        set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  set(${out} "" PARENT_SCOPE)
endfunction()

# A folder for the files that the package generates, shared by all targets.
function(_torchext_scratch_dir out name)
  set(${out} "${CMAKE_BINARY_DIR}/CMakeFiles/TorchExtension/${name}" PARENT_SCOPE)
endfunction()

# The absolute path of a file that comes with the package.
function(_torchext_package_file out name)
  get_filename_component(path "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../${name}" ABSOLUTE)
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# The rule TORCHEXT_<name> of runtime/shared/rules.h.
function(_torchext_rule out name)
  _torchext_package_file(path runtime/shared/rules.h)
  _torchext_search_files(literal "#define TORCHEXT_${name} ([^\r\n]*)" "${path}")
  string(JSON ${out} GET "[${literal}]" 0)
  return(PROPAGATE ${out})
endfunction()

# A folder of the per-user cache.
function(_torchext_cache_dir out name)
  set(root "$ENV{XDG_CACHE_HOME}")
  if(NOT IS_ABSOLUTE "${root}")
    set(root "$ENV{HOME}/.cache")
  endif()
  set(${out} "${root}/torchextension/${name}" PARENT_SCOPE)
endfunction()

# Sets <out> to a folder of links to <library>..., each also under its name without a version.
# NVIDIA's wheels lack those names, which are the ones that linkers look for.
function(_torchext_link_libraries out name)
  _torchext_scratch_dir(links ${name})
  file(MAKE_DIRECTORY "${links}")
  foreach(library IN LISTS ARGN)
    cmake_path(GET library FILENAME file)
    string(REGEX REPLACE "\\.so\\..*" ".so" unversioned "${file}")
    file(CREATE_LINK "${library}" "${links}/${file}" SYMBOLIC)
    file(CREATE_LINK "${library}" "${links}/${unversioned}" SYMBOLIC)
  endforeach()
  set(${out} "${links}" PARENT_SCOPE)
endfunction()
