# Under pip and FetchContent every user compiles the tool first, and separate files take twice as long
# as a unity build. In a unity build, names that are local to a file could clash. So a source that
# declares a name of an earlier one in its group is compiled by itself.
function(add_to_unity_group group)
  set(taken "")
  foreach(source IN LISTS ARGN)
    # clang-format starts each declaration at namespace scope in the first column. Its name is the
    # identifier before the first bracket, initialiser or base clause.
    file(READ "${source}" text)
    string(REGEX REPLACE "\n(namespace|using namespace)|[[;]| :| final" "(" text "${text}")
    string(REGEX MATCHALL "\n[A-Za-z][^(={]*" names "${text}")
    list(TRANSFORM names REPLACE "^.*[^A-Za-z0-9_:]([A-Za-z0-9_:]+) *$" "\\1")
    list(FILTER names EXCLUDE REGEX "::")
    set(unique ${names})
    list(REMOVE_ITEM unique "" ${taken})
    if("${unique}" STREQUAL "${names}")
      set_property(SOURCE "${source}" PROPERTY UNITY_GROUP ${group})
      list(APPEND taken ${names})
    endif()
  endforeach()
endfunction()
