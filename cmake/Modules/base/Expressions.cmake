# Writes generator expressions, and reads them at configure time, where they are still text.

# <text> as it has to be written to come out of a generator expression unchanged.
function(_torchext_escape_expression out text)
  string(REPLACE ">" "$<ANGLE-R>" text "${text}")
  string(REPLACE "," "$<COMMA>" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Passes <option> to the host compiler of every language.
function(_torchext_host_option out option)
  _torchext_escape_expression(option "${option}")
  # nvcc splits the value at commas and hands it to a shell, unless it is quoted.
  set(
    ${out}
    "$<$<COMPILE_LANGUAGE:C,CXX>:${option}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=\"${option}\">"
    PARENT_SCOPE
  )
endfunction()

# The mark of a value that only the generator can know. It spreads to every expression around it.
function(_torchext_unknown out)
  string(ASCII 2 mark)
  set(${out} "${mark}" PARENT_SCOPE)
endfunction()

# The value of an expression that asks about the toolchain or the project, such as $<CONFIG> or
# $<CXX_COMPILER_ID:GNU,Clang>.
function(_torchext_answer_query out head body language)
  _torchext_unknown(value)
  string(REPLACE "," ";" choices "${body}")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(actual "${value}")
  if(head STREQUAL "COMPILE_LANGUAGE" AND language)
    set(actual ${language})
  elseif(head STREQUAL "COMPILE_LANG_AND_ID" AND language AND CMAKE_${language}_COMPILER_ID)
    list(POP_FRONT choices wanted)
    set(actual "another language")
    if(wanted STREQUAL language)
      set(actual ${CMAKE_${language}_COMPILER_ID})
    endif()
  elseif(head MATCHES "^(C|CXX|CUDA)_COMPILER_(ID|VERSION)$" AND CMAKE_${head})
    set(actual ${CMAKE_${head}})
    if(head MATCHES "VERSION$" AND actual VERSION_EQUAL body)
      set(choices ${actual})
    endif()
  elseif(head STREQUAL "PLATFORM_ID")
    set(actual "${CMAKE_SYSTEM_NAME}")
  elseif(head STREQUAL "CONFIG" AND NOT multi_config)
    set(actual "${CMAKE_BUILD_TYPE}")
    if(NOT body STREQUAL "")
      string(TOLOWER "${actual}" actual)
      string(TOLOWER "${choices}" choices)
    endif()
  endif()

  if(actual STREQUAL value OR body STREQUAL "")
    set(value "${actual}")
  elseif(actual IN_LIST choices)
    set(value 1)
  else()
    set(value 0)
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# 1 or 0 for a comparison, whose <head> is also an operator of if().
function(_torchext_compare out head body)
  _torchext_unknown(value)
  if(body MATCHES "^([^,]*),([^,]*)$")
    set(left "${CMAKE_MATCH_1}")
    set(right "${CMAKE_MATCH_2}")
    set(value 0)
    if(head STREQUAL "EQUAL" AND NOT body MATCHES "^(0|[1-9][0-9]*),(0|[1-9][0-9]*)$")
      _torchext_unknown(value) # if() reads numbers in other ways
    elseif(left ${head} right)
      set(value 1)
    endif()
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Sets <out> to the imported targets that the current folder can see and the top folder cannot, and
# remembers them for $<TARGET_EXISTS>.
function(_torchext_note_local_imports out)
  set(names "")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  get_directory_property(parent PARENT_DIRECTORY)
  while(parent)
    get_directory_property(imported DIRECTORY "${folder}" IMPORTED_TARGETS)
    foreach(name IN LISTS imported)
      if(TARGET ${name})
        get_target_property(is_global ${name} IMPORTED_GLOBAL)
        if(NOT is_global)
          list(APPEND names ${name})
        endif()
      endif()
    endforeach()
    set(folder "${parent}")
    get_directory_property(parent DIRECTORY "${folder}" PARENT_DIRECTORY)
  endwhile()
  set_property(GLOBAL APPEND PROPERTY _torchext_imported_in_folders ${names})
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# 1 or 0 for $<TARGET_EXISTS>. Another folder's imported target may be visible to the one that asks.
function(_torchext_target_exists out name)
  get_property(imported_in_folders GLOBAL PROPERTY _torchext_imported_in_folders)
  set(value 0)
  if(TARGET "${name}")
    set(value 1)
  elseif(name IN_LIST imported_in_folders)
    _torchext_unknown(value)
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# The value of the innermost expression $<<head>:<body>>.
function(
  _torchext_reduce_expression
  out
  head
  body
  language
  assumed
)
  _torchext_unknown(unknown)
  set(value "${unknown}")
  if(head MATCHES "${unknown}")
    if(assumed)
      string(APPEND value "${body}")
    endif()
  elseif(head MATCHES "^(0|INSTALL_INTERFACE)$")
    set(value "")
  elseif(head MATCHES "^(1|BUILD_INTERFACE|BUILD_LOCAL_INTERFACE|LINK_ONLY|TARGET_NAME_IF_EXISTS)$")
    set(value "${body}")
  elseif(head STREQUAL "LINK_LIBRARY" AND body MATCHES "^[^,]*,(.*)$")
    string(REPLACE "," ";" value "${CMAKE_MATCH_1}")
  elseif(head STREQUAL "IF" AND body MATCHES "^1,([^,]*),|^0,[^,]*,(.*)$")
    set(value "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
  elseif(head STREQUAL "IF" AND assumed AND body MATCHES "^[^,]*,([^,]*),(.*)$")
    string(APPEND value "${CMAKE_MATCH_1};${CMAKE_MATCH_2}")
  elseif("${head}:,${body}," MATCHES "^(AND:.*,0,|OR:(,0)*,$|NOT:,1,$)")
    set(value 0)
  elseif("${head}:,${body}," MATCHES "^(OR:.*,1,|AND:(,1)*,$|NOT:,0,$)")
    set(value 1)
  elseif(body MATCHES "${unknown}")
    # Nothing else can be told from an unknown operand.
  elseif(head STREQUAL "BOOL")
    set(value 0)
    if(body)
      set(value 1)
    endif()
  elseif(head MATCHES "^(STREQUAL|EQUAL|IN_LIST|VERSION_(EQUAL|(LESS|GREATER)(_EQUAL)?))$")
    _torchext_compare(value ${head} "${body}")
  elseif(head MATCHES "^(LOWER|UPPER)_CASE$")
    string(TO${CMAKE_MATCH_1} "${body}" value)
  elseif(head STREQUAL "TARGET_EXISTS")
    _torchext_target_exists(value "${body}")
  else()
    _torchext_answer_query(value "${head}" "${body}" "${language}")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Evaluates the generator expressions in <text> as far as is known now, for a source of <language>.
# What depends on an unknown condition is in the result only if <assumed> is 1, and
# <out>_is_certain says whether there was none.
function(_torchext_evaluate out text language assumed)
  set(${out} "${text}" PARENT_SCOPE)
  set(${out}_is_certain TRUE PARENT_SCOPE)
  if(NOT text MATCHES "\\$<")
    return()
  endif()
  # Control codes stand for the characters that have no meaning here, such as the < of vector<int.
  string(ASCII 1 less)
  string(ASCII 3 greater)
  string(ASCII 4 comma)
  string(REPLACE "$<ANGLE-R>" "${greater}" text "${text}")
  string(REPLACE "$<COMMA>" "${comma}" text "${text}")
  string(REPLACE "$<CONFIG:>" "$<STREQUAL:$<CONFIG>,>" text "${text}")
  string(REPLACE "<" "${less}" text "${text}")
  string(REPLACE "$${less}" "$<" text "${text}")
  while(text MATCHES "\\$<([^<>:]*):?([^<>]*)>")
    set(expression "${CMAKE_MATCH_0}")
    _torchext_reduce_expression(value "${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}" "${language}" ${assumed})
    string(REPLACE "${expression}" "${value}" text "${text}")
  endwhile()
  string(REPLACE "${less}" "<" text "${text}")
  string(REPLACE "${greater}" ">" text "${text}")
  string(REPLACE "${comma}" "," text "${text}")
  _torchext_unknown(unknown)
  if(text MATCHES "${unknown}")
    set(${out}_is_certain FALSE PARENT_SCOPE)
    string(REPLACE "${unknown}" "" text "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
