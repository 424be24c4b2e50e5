# Checks the result of cmake_parse_arguments(... arg ...) in a torch_add_* call.

# Stops on an unknown keyword or a missing value. <keywords> are all that <command> takes,
# and <given> is its whole argument list.
function(_torchext_check_arguments command name keywords given)
  _torchext_load_facts(torch_version)
  if(NOT torch_version)
    _torchext_fail("${command}(${name}) needs a find_package(TorchExtension) that succeeded.")
  endif()

  # After a list, a mistyped keyword would pass for one more entry.
  set(unknown ${arg_UNPARSED_ARGUMENTS})
  foreach(entry IN LISTS arg_SOURCES arg_CUDA_SOURCES arg_OPS)
    if(entry MATCHES "^[A-Z][A-Z0-9_]+$" AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${entry}")
      list(APPEND unknown ${entry})
    endif()
  endforeach()
  if(NOT "${unknown}" STREQUAL "")
    list(GET unknown 0 first)
    list(JOIN keywords " " keywords)
    _torchext_fail("${command}(${name}): unknown keyword \"${first}\".\nThe keywords are: ${keywords}")
  endif()

  # A list may be empty; a single value may not.
  if("${given};" MATCHES ";(USE_SABI|STABLE_ABI|TEST|DESTINATION|MIN_CUDA);(;|$)")
    list(APPEND arg_KEYWORDS_MISSING_VALUES ${CMAKE_MATCH_1})
  endif()
  if(";${arg_KEYWORDS_MISSING_VALUES};" MATCHES ";(USE_SABI|STABLE_ABI|TEST|DESTINATION|MIN_CUDA);")
    _torchext_fail("${command}(${name}): ${CMAKE_MATCH_1} needs a value.")
  endif()
  if(NOT arg_SOURCES AND NOT arg_CUDA_SOURCES)
    _torchext_fail("${command}(${name}): SOURCES needs at least one file.")
  endif()
  foreach(macro IN LISTS arg_CUDA_DEFINITIONS arg_DEFINITIONS)
    if(macro MATCHES "^[^=$]*[./]")
      _torchext_fail(
        "${command}(${name}): \"${macro}\" is listed as a macro. Is the keyword before it mistyped?"
      )
    endif()
  endforeach()
endfunction()
