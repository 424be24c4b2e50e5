# Keeps the op registrations of static and object libraries, exactly once in a process.
#
# A linker takes from an archive only what a symbol refers to, and nothing refers to a
# registration. --whole-archive fails when CMake repeats an archive on the line, so the
# library's objects themselves go on its consumers' link lines.

function(_torchext_keep_registrations library objects_of)
  set(is_held "$<IN_LIST:${objects_of},$<TARGET_PROPERTY:_TORCHEXT_HELD>>")
  set(objects "$<$<NOT:${is_held}>:$<TARGET_OBJECTS:${objects_of}>>")
  get_target_property(type ${library} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    # nvlink takes all of an archive, so the device link must not get the objects too.
    target_link_options(${library} INTERFACE "$<BUILD_INTERFACE:$<HOST_LINK:${objects}>>")
  else()
    set_property(TARGET ${library} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:${objects}>")
  endif()
  set_property(GLOBAL PROPERTY _torchext_has_kept_objects TRUE)
endfunction()

# Tells every consumer which objects it has by another route: a second registration aborts.
function(_torchext_avoid_double_registrations)
  _torchext_load_facts(has_kept_objects)
  if(NOT has_kept_objects)
    return()
  endif()
  _torchext_targets_below(targets "${CMAKE_SOURCE_DIR}")
  _torchext_of_type(consumers "^(EXECUTABLE|SHARED_|MODULE_)" ${targets})
  foreach(consumer IN LISTS consumers)
    _torchext_held_by_shared_libraries(held ${consumer})
    _torchext_property(items ${consumer} LINK_LIBRARIES)
    string(REGEX MATCHALL "WHOLE_ARCHIVE,[^>]*|--whole-archive;.*--no-whole-archive" whole "${items}")
    string(REPLACE "," ";" whole "${whole}")
    foreach(library IN LISTS held whole)
      if(TARGET "${library}")
        _torchext_property(parts ${library} _TORCHEXT_PARTS)
        set_property(TARGET ${consumer} APPEND PROPERTY _TORCHEXT_HELD ${library} ${parts})
      endif()
    endforeach()
    # CMake itself links the objects of an object library that is named directly.
    _torchext_direct_links(direct ${consumer} LINK_LIBRARIES)
    _torchext_of_type(direct "^OBJECT_" ${direct})
    set_property(TARGET ${consumer} APPEND PROPERTY _TORCHEXT_HELD ${direct})
  endforeach()
endfunction()
