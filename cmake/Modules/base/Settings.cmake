# The user's settings, from variables or the environment.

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

# Sets the facts cuda_wanted and lean_headers, to true or false as JSON spells them. Both are on by default.
function(_torchext_read_switches)
  _torchext_setting(cuda_wanted TORCH_EXTENSION_CUDA)
  _torchext_setting(lean_headers TORCH_EXTENSION_LEAN_HEADERS)
  foreach(name IN ITEMS cuda_wanted lean_headers)
    if(${name} OR ${name} STREQUAL "")
      set(${name} true)
    else()
      set(${name} false)
    endif()
  endforeach()
  _torchext_set_facts(cuda_wanted lean_headers)
endfunction()

# CMake takes CXX="ccache g++" as the compiler ccache, with a first argument.
function(_torchext_cxx_compiler out)
  set(compiler "${CMAKE_CXX_COMPILER}")
  separate_arguments(words UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  foreach(word IN LISTS words)
    if(word MATCHES "^-")
      break()
    endif()
    get_filename_component(compiler "${word}" PROGRAM)
  endforeach()
  set(${out} "${compiler}" PARENT_SCOPE)
endfunction()
