# Keeps the op registrations of static and object libraries, exactly once in a process.
#
# A linker takes from an archive only what a symbol refers to, and nothing refers to a
# registration. CMake passes on an object library's objects only to those who name it directly.
#
# The target property _TORCHEXT_HELD lists the libraries that a consumer has by another route.

function(_torchext_keep_archive library)
  # A link option appears once and stays out of the device link; $<LINK_LIBRARY> does neither.
  set(linker "-Wl$<COMMA>")
  set(
    whole
    "SHELL:${linker}--whole-archive \"$<TARGET_FILE:$<TARGET_NAME:${library}>>\" ${linker}--no-whole-archive"
  )
  set(is_held "$<IN_LIST:${library},$<TARGET_PROPERTY:_TORCHEXT_HELD>>")
  target_link_options(${library} INTERFACE "$<$<NOT:${is_held}>:$<HOST_LINK:${whole}>>")
  set_property(GLOBAL PROPERTY _torchext_has_link_rules TRUE)
endfunction()

function(_torchext_keep_objects library objects_of)
  set(is_held "$<IN_LIST:${objects_of},$<TARGET_PROPERTY:_TORCHEXT_HELD>>")
  # Where the library is imported from an export, no target has this name.
  set(is_wanted "$<AND:$<TARGET_EXISTS:${objects_of}>,$<NOT:${is_held}>>")
  set_property(
    TARGET ${library}
    APPEND
    PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:$<${is_wanted}:$<TARGET_OBJECTS:${objects_of}>>>"
  )
  set_property(GLOBAL PROPERTY _torchext_has_link_rules TRUE)
endfunction()

# Puts these libraries first on the link line. As options, because CMake keeps only the last mention of a shared library.
function(_torchext_link_first consumer shared_libraries)
  set(library "-Wl,--push-state,--no-as-needed,-l:$<TARGET_LINKER_FILE_NAME:\\0>,--pop-state")
  string(REPLACE "," "$<COMMA>" library "${library}")
  list(
    TRANSFORM shared_libraries
    REPLACE "^.+$" "$<HOST_LINK:SHELL:\"-L$<TARGET_LINKER_FILE_DIR:\\0>\" ${library}>"
  )
  target_link_options(${consumer} PRIVATE ${shared_libraries})
endfunction()

# The libraries and parts whose code <shared> holds.
function(_torchext_holdings out shared)
  _torchext_embedded_libraries(contents ${shared})
  _torchext_select(with_parts "${contents}" _torchext_property _TORCHEXT_PARTS)
  foreach(library IN LISTS with_parts)
    _torchext_property(parts ${library} _TORCHEXT_PARTS)
    list(APPEND contents ${parts})
  endforeach()
  set_property(TARGET ${shared} PROPERTY _TORCHEXT_HOLDINGS "${contents}")
  set(${out} "${contents}" PARENT_SCOPE)
endfunction()

# Tells <consumer> what it must not take again: a second registration aborts.
function(_torchext_avoid_double_registrations consumer closure)
  _torchext_property(items ${consumer} LINK_LIBRARIES)
  string(REGEX MATCHALL "WHOLE_ARCHIVE,[^>]*|--whole-archive;.*--no-whole-archive" whole "${items}")
  string(REPLACE "," ";" whole "${whole}")
  set(held ${whole})

  _torchext_of_type(shared_libraries "^SHARED_" ${closure})
  _torchext_select(holders "${shared_libraries}" _torchext_holdings "")
  _torchext_select(ours "${closure}" _torchext_property _TORCHEXT_KIND)
  set(first "")
  foreach(shared IN LISTS holders)
    get_target_property(contents ${shared} _TORCHEXT_HOLDINGS)
    list(APPEND held ${contents})
    # Were the archive first on the line, a call into it would pull its registrations in again.
    foreach(library IN LISTS contents)
      if(library IN_LIST ours)
        list(APPEND first ${shared})
        break()
      endif()
    endforeach()
  endforeach()
  _torchext_link_first(${consumer} "${first}")

  # CMake itself puts the objects that a target names into that target.
  _torchext_of_type(archives "^STATIC_" ${closure})
  _torchext_select(archives "${archives}" _torchext_named_objects "")
  foreach(target IN LISTS consumer archives)
    _torchext_property(kind ${target} _TORCHEXT_KIND)
    if(kind OR target STREQUAL consumer OR target IN_LIST whole)
      _torchext_named_objects(objects ${target})
      list(APPEND held ${objects})
    endif()
  endforeach()
  set_property(TARGET ${consumer} PROPERTY _TORCHEXT_HELD ${held})
endfunction()

# Adjusts every target of the project that links one of ours.
function(_torchext_finish_consumers)
  get_property(has_link_rules GLOBAL PROPERTY _torchext_has_link_rules)
  if(NOT has_link_rules)
    return()
  endif()
  _torchext_targets_below(targets "${CMAKE_SOURCE_DIR}")
  _torchext_of_type(consumers "^(EXECUTABLE|SHARED_|MODULE_)" ${targets})
  set(linked "")
  foreach(consumer IN LISTS consumers)
    _torchext_link_closure(closure ${consumer})
    _torchext_avoid_double_registrations(${consumer} "${closure}")
    list(APPEND linked ${closure})
    list(REMOVE_DUPLICATES linked)
  endforeach()
  # A NO_LOADER library has no "lib" to be found by: without a SONAME its path would be recorded.
  foreach(library IN LISTS linked)
    _torchext_property(kind ${library} _TORCHEXT_KIND)
    _torchext_property(loader ${library} _TORCHEXT_LOADER)
    if(kind STREQUAL "ops" AND NOT loader)
      set_property(TARGET ${library} PROPERTY NO_SONAME FALSE)
    endif()
  endforeach()
endfunction()
