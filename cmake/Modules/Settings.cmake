# Reads <name> from a variable, else from the environment, into <out> and <out>_origin.
#
# A value from the environment is remembered: a build that reconfigures itself from
# another shell must not fall back to the default in silence. An empty value forgets it.
function(_torchext_setting out name)
  set(value "${${name}}")
  set(origin "${name}")
  if(value STREQUAL "")
    set(origin "the environment's ${name}")
    if(DEFINED ENV{${name}})
      set(_TORCHEXT_ENV_${name} "$ENV{${name}}" CACHE INTERNAL "")
    else()
      string(APPEND origin " at an earlier configure")
    endif()
    set(value "${_TORCHEXT_ENV_${name}}")
  endif()
  string(STRIP "${value}" value)
  set(${out} "${value}" PARENT_SCOPE)
  set(${out}_origin "${origin}" PARENT_SCOPE)
endfunction()

# The same for a switch that is on by default. Sets <out> to true or false, as JSON spells them.
function(_torchext_switch out name)
  _torchext_setting(value ${name})
  set(${out} false PARENT_SCOPE)
  if(value OR value STREQUAL "")
    set(${out} true PARENT_SCOPE)
  endif()
endfunction()

# The same for a folder. A relative one starts where cmake was run, as the user typed it.
function(_torchext_path_setting out name)
  get_property(type CACHE ${name} PROPERTY TYPE)
  if(type STREQUAL "UNINITIALIZED")
    set(${name} "" CACHE PATH "") # keeps the value, and makes it absolute
  endif()
  if(NOT "$ENV{${name}}" STREQUAL "" AND DEFINED ENV{PWD})
    get_filename_component(absolute "$ENV{${name}}" ABSOLUTE BASE_DIR "$ENV{PWD}")
    set(ENV{${name}} "${absolute}")
  endif()
  _torchext_setting(${out} ${name})
  return(PROPAGATE ${out} ${out}_origin)
endfunction()

# file(GLOB) below a folder whose own name may hold glob characters.
function(_torchext_glob out folder pattern)
  string(REGEX REPLACE "([][*?])" "[\\1]" folder "${folder}")
  file(GLOB matches ${ARGN} "${folder}/${pattern}")
  set(${out} "${matches}" PARENT_SCOPE)
endfunction()

# A folder for the files that the package generates, shared by all targets.
function(_torchext_scratch_dir out name)
  set(${out} "${CMAKE_BINARY_DIR}/CMakeFiles/TorchExtension/${name}" PARENT_SCOPE)
endfunction()

# The absolute path of a file that comes with the package.
function(_torchext_package_file out name)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH package_dir)
  set(${out} "${package_dir}/${name}" PARENT_SCOPE)
endfunction()
