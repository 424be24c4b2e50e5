# Reads target properties at configure time, where generator expressions are still text.

# The value of the innermost expression $<<head>:<body>>. "?" is a condition that only
# the generator can decide; <assumed> (0 or 1) stands in for it.
function(
  _torchext_reduce_expression
  out
  head
  body
  language
  assumed
)
  string(REPLACE "," ";" operands "${body}")
  if(head STREQUAL "?")
    set(head ${assumed})
  endif()
  set(value "?")
  if(head MATCHES "^(0|INSTALL_INTERFACE)$")
    set(value "")
  elseif(head MATCHES "^(1|BUILD_INTERFACE|BUILD_LOCAL_INTERFACE|LINK_ONLY|TARGET_NAME_IF_EXISTS)$")
    set(value "${body}")
  elseif(head STREQUAL "COMMA")
    set(value ",")
  elseif(head STREQUAL "LINK_LIBRARY")
    list(SUBLIST operands 1 -1 value)
  elseif(head MATCHES "^COMPILE_LANG(UAGE|_AND_ID)$" AND language)
    set(value 0)
    if(language IN_LIST operands)
      set(value 1)
    endif()
  elseif(head STREQUAL "BOOL" AND NOT body STREQUAL "?")
    set(value 0)
    if(body)
      set(value 1)
    endif()
  elseif(head STREQUAL "NOT" AND body MATCHES "^[01]$")
    math(EXPR value "1 - ${body}")
  elseif("${head}:${body}" MATCHES "^(AND:.*0|OR:[0,]*$)")
    set(value 0)
  elseif("${head}:${body}" MATCHES "^(OR:.*1|AND:[1,]*$)")
    set(value 1)
  elseif(head STREQUAL "IF" AND body MATCHES "^([01?]),([^,]*),(.*)$")
    set(value "${CMAKE_MATCH_3}")
    if(CMAKE_MATCH_1 STREQUAL "1" OR (assumed AND CMAKE_MATCH_1 STREQUAL "?"))
      set(value "${CMAKE_MATCH_2}")
    endif()
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Evaluates the generator expressions in <text> as far as is known now, for a source of <language>.
function(_torchext_evaluate out text language assumed)
  while(text MATCHES "\\$<([^<>:]*):?([^<>]*)>")
    set(expression "${CMAKE_MATCH_0}")
    _torchext_reduce_expression(value "${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}" "${language}" ${assumed})
    string(REPLACE "${expression}" "${value}" text "${text}")
  endwhile()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
