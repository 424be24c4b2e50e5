# Checks the arguments of a torch_add_* call.

# Stops on an unknown keyword or a missing value. <call> names the call in messages, <given> is its
# whole argument list, and the others are its keywords, as for cmake_parse_arguments.
function(
  _torchext_check_arguments
  call
  given
  switches
  values
  lists
)
  if(NOT TARGET TorchExtension::torch)
    _torchext_fail("${call} needs a find_package(TorchExtension) that succeeded.")
  endif()
  list(POP_FRONT given)
  # Unquoted, so that an empty value counts as a missing one.
  cmake_parse_arguments(given "${switches}" "${values}" "${lists}" ${given})
  foreach(keyword IN LISTS values)
    if(keyword IN_LIST given_KEYWORDS_MISSING_VALUES)
      _torchext_fail("${call}: ${keyword} needs a value.")
    endif()
  endforeach()

  # After a list, a mistyped keyword would pass for one more entry.
  set(unknown ${given_UNPARSED_ARGUMENTS})
  foreach(entry IN LISTS given_SOURCES given_CUDA_SOURCES given_OPS)
    if(entry MATCHES "^[A-Z][A-Z0-9_]+$" AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${entry}")
      list(APPEND unknown ${entry})
    endif()
  endforeach()
  if(NOT "${unknown}" STREQUAL "")
    list(GET unknown 0 first)
    string(JOIN " " keywords ${switches} ${values} ${lists})
    _torchext_fail("${call}: unknown keyword \"${first}\".\nThe keywords are: ${keywords}")
  elseif(NOT given_SOURCES AND NOT given_CUDA_SOURCES)
    _torchext_fail("${call}: SOURCES needs at least one file.")
  endif()
  foreach(macro IN LISTS given_CUDA_DEFINITIONS given_DEFINITIONS)
    if(macro MATCHES "^[^=$]*[./]")
      _torchext_fail("${call}: \"${macro}\" is listed as a macro. Is the keyword before it mistyped?")
    endif()
  endforeach()
endfunction()
