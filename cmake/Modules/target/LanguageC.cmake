# C sources, in a project that may not have enabled C.

# Without the C language CMake drops .c files in silence, and enabling it for everyone would slow
# every configure. An enabled language is a set of variables, so the torch_add_* function that calls
# this macro hands them to its caller. This relies on how CMake names them.
macro(_torchext_enable_c_for target)
  _torchext_sources_in(c_sources ${target} C 1)
  if(c_sources AND NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
    get_cmake_property(variables VARIABLES)
    list(FILTER variables INCLUDE REGEX "^_*CMAKE_(.*_)?(C[0-9]*|GNUCC)(_|$)")
    foreach(variable IN LISTS variables)
      if(NOT DEFINED CACHE{${variable}} OR NOT "${${variable}}" STREQUAL "$CACHE{${variable}}")
        set(${variable} "${${variable}}" PARENT_SCOPE)
      endif()
    endforeach()
  endif()
endmacro()

# Adds C to the languages of a <target> that may compile it, and refuses C files that CMake would drop.
function(_torchext_finish_c target)
  _torchext_folder_variable(enabled ${target} CMAKE_C_COMPILER_LOADED)
  set(refusal "the C language is not enabled in its folder, so CMake would drop")
  set(fix "Add C to project(... LANGUAGES).")
  if(enabled)
    _torchext_sources_in(sources ${target} C 1)
  else()
    _torchext_sources_in(sources ${target} C 0)
    if(sources)
      list(GET sources 0 example)
      _torchext_fail("${target}: ${refusal} ${example}.\n${fix}")
    endif()
    _torchext_refuse_if_built(${target} c "${refusal} its .c files. ${fix}")
  endif()
  if(sources)
    set_property(TARGET ${target} APPEND PROPERTY _TORCHEXT_LANGUAGES C)
  endif()
endfunction()
