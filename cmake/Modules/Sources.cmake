# Questions about the files that a target compiles.

# Its own sources and those that it inherits, with their generator expressions.
function(_torchext_source_entries out target)
  _torchext_property(entries ${target} SOURCES)
  _torchext_link_closure(closure ${target})
  _torchext_select(givers "${closure}" _torchext_property INTERFACE_SOURCES)
  foreach(library IN LISTS givers)
    _torchext_property(inherited ${library} INTERFACE_SOURCES)
    list(APPEND entries "${inherited}")
  endforeach()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# Their absolute paths. One that hangs on an unknown condition is among them if <assumed> is 1.
function(_torchext_sources out target assumed)
  _torchext_source_entries(entries ${target})
  _torchext_evaluate(entries "${entries}" "" ${assumed})
  list(REMOVE_ITEM entries "")
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  set(sources "")
  foreach(entry IN LISTS entries)
    cmake_path(ABSOLUTE_PATH entry BASE_DIRECTORY "${source_dir}" NORMALIZE OUTPUT_VARIABLE source)
    if(NOT EXISTS "${source}")
      cmake_path(ABSOLUTE_PATH entry BASE_DIRECTORY "${binary_dir}" NORMALIZE OUTPUT_VARIABLE source)
    endif()
    list(APPEND sources "${source}")
  endforeach()
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

# Those in <language>, whose files end in <extension> unless marked otherwise.
function(
  _torchext_sources_in
  out
  target
  language
  extension
  assumed
)
  _torchext_sources(sources ${target} ${assumed})
  set(matches "")
  foreach(source IN LISTS sources)
    get_source_file_property(marked "${source}" TARGET_DIRECTORY ${target} LANGUAGE)
    get_source_file_property(is_header "${source}" TARGET_DIRECTORY ${target} HEADER_FILE_ONLY)
    if(NOT is_header AND (marked STREQUAL language OR (NOT marked AND source MATCHES "\\.${extension}$")))
      list(APPEND matches "${source}")
    endif()
  endforeach()
  set(${out} "${matches}" PARENT_SCOPE)
endfunction()

# Makes <target>'s build fail with <finding> if an unknown condition gives it a file that ends in
# <extension>. Only the generator can tell, and it would drop that file in silence.
function(_torchext_refuse_if_built target extension finding)
  _torchext_source_entries(entries ${target})
  _torchext_evaluate(known "${entries}" "" 0)
  if(known_is_certain)
    return()
  endif()
  # A plain entry has been judged already. One in the middle of an expression's list is not plain.
  set(conditional "")
  set(depth 0)
  foreach(entry IN LISTS entries)
    string(REGEX MATCHALL "\\$<" opened "${entry}")
    string(REGEX MATCHALL ">" closed "${entry}")
    if(opened OR depth GREATER 0)
      list(APPEND conditional "${entry}")
      list(LENGTH opened opened)
      list(LENGTH closed closed)
      math(EXPR depth "${depth} + ${opened} - ${closed}")
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY _TORCHEXT_CONDITIONAL_${extension} "${conditional}")
  set(files "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},_TORCHEXT_CONDITIONAL_${extension}>>")

  get_target_property(folder ${target} BINARY_DIR)
  set(refusal "${folder}/CMakeFiles/${target}.torchext/refuse_${extension}.cpp")
  string(REPLACE "\n" " " finding "${finding}")
  file(CONFIGURE OUTPUT "${refusal}" CONTENT "#error \"@target@ @finding@\"\n" @ONLY ESCAPE_QUOTES)
  _torchext_escape_expression(refusal "${refusal}")
  target_sources(${target} PRIVATE "$<$<BOOL:$<FILTER:${files},INCLUDE,[.]${extension}$>>:${refusal}>")
endfunction()
