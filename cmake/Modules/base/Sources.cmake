# Questions about the files that a target compiles.

# The targets that <target> links whatever the unknown conditions come to.
function(_torchext_certain_links out target)
  _torchext_property(items ${target} LINK_LIBRARIES)
  _torchext_evaluate(pending "${items}" "" 0)
  set(found "")
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending item)
    if(TARGET "${item}")
      get_target_property(name "${item}" NAME)
      if(NOT name IN_LIST found)
        list(APPEND found ${name})
        _torchext_property(items ${name} INTERFACE_LINK_LIBRARIES)
        _torchext_evaluate(items "${items}" "" 0)
        list(APPEND pending ${items})
      endif()
    endif()
  endwhile()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Its own sources and those that it inherits, with their generator expressions. <assumed> is as
# for _torchext_evaluate.
function(_torchext_source_entries out target assumed)
  _torchext_property(entries ${target} SOURCES)
  _torchext_link_closure(closure ${target})
  _torchext_select(givers "${closure}" _torchext_property INTERFACE_SOURCES)
  if(NOT assumed AND NOT givers STREQUAL "")
    _torchext_certain_links(closure ${target})
    _torchext_select(givers "${closure}" _torchext_property INTERFACE_SOURCES)
  endif()
  foreach(library IN LISTS givers)
    _torchext_property(inherited ${library} INTERFACE_SOURCES)
    list(APPEND entries "${inherited}")
  endforeach()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# Their absolute paths. One that depends on an unknown condition is among them if <assumed> is 1.
function(_torchext_sources out target assumed)
  _torchext_source_entries(entries ${target} ${assumed})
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

# Those in <language>, C or CUDA: its files end in .c or .cu, unless they are marked otherwise.
function(_torchext_sources_in out target language assumed)
  string(REGEX REPLACE "^CUDA$" cu extension ${language})
  string(TOLOWER ${extension} extension)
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
  _torchext_source_entries(certain ${target} 0)
  _torchext_source_entries(possible ${target} 1)
  # The package's own generated sources have $<CONFIG> in their names.
  string(REGEX REPLACE "[.]torchext/[a-z]+\\$<CONFIG>" "" known "${certain}")
  _torchext_evaluate(known "${known}" "" 0)
  if(known_is_certain AND certain STREQUAL possible)
    return()
  endif()
  set(files "$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,[.]${extension}$>")
  # Skip the unconditional sources, which were checked at configure time.
  list(FILTER known INCLUDE REGEX "[.]${extension}$")
  foreach(path IN LISTS known)
    cmake_path(GET path FILENAME name)
    string(REGEX REPLACE "[^A-Za-z0-9_]" "." name "${name}")
    set(files "$<FILTER:${files},EXCLUDE,(^|/)${name}$>")
  endforeach()

  get_target_property(folder ${target} BINARY_DIR)
  set(source "${folder}/CMakeFiles/${target}.torchext/${extension}check$<CONFIG>.cpp")
  string(REPLACE "\n" " " finding "${finding}")
  string(REPLACE "\"" "'" finding "${finding}")
  file(
    GENERATE OUTPUT "${source}"
    CONTENT "#if $<BOOL:${files}>\n#error \"${target} ${finding}\"\n#endif\n"
    TARGET ${target}
    CONDITION "$<COMPILE_LANGUAGE:CXX>"
  )
  target_sources(${target} PRIVATE "${source}")
endfunction()
