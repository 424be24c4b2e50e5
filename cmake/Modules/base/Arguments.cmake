# Checks the arguments of a torch_add_* call.

# Stops on an unknown keyword or a missing value. <call> names the call in messages, and <arg> is the
# prefix under which it parsed its arguments. <keywords> are all that it takes, and <given> is its ARGV.
function(_torchext_check_arguments call arg keywords given)
  if(NOT TARGET TorchExtension::torch)
    _torchext_fail("${call} needs a find_package(TorchExtension) that succeeded.")
  endif()
  # A list may be empty; a single value may not.
  set(single "(USE_SABI|STABLE_ABI|TEST|DESTINATION|MIN_CUDA)")
  string(REPLACE ";" ";;" missing "${${arg}_KEYWORDS_MISSING_VALUES}")
  if("${given};;${missing};" MATCHES ";${single};(;|$)")
    _torchext_fail("${call}: ${CMAKE_MATCH_1} needs a value.")
  endif()

  # After a list, a mistyped keyword would pass for one more entry.
  set(unknown ${${arg}_UNPARSED_ARGUMENTS})
  foreach(entry IN LISTS ${arg}_SOURCES ${arg}_CUDA_SOURCES ${arg}_OPS)
    if(entry MATCHES "^[A-Z][A-Z0-9_]+$" AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${entry}")
      list(APPEND unknown ${entry})
    endif()
  endforeach()
  if(NOT "${unknown}" STREQUAL "")
    list(GET unknown 0 first)
    list(JOIN keywords " " keywords)
    _torchext_fail("${call}: unknown keyword \"${first}\".\nThe keywords are: ${keywords}")
  elseif(NOT ${arg}_SOURCES AND NOT ${arg}_CUDA_SOURCES)
    _torchext_fail("${call}: SOURCES needs at least one file.")
  endif()
  foreach(macro IN LISTS ${arg}_CUDA_DEFINITIONS ${arg}_DEFINITIONS)
    if(macro MATCHES "^[^=$]*[./]")
      _torchext_fail("${call}: \"${macro}\" is listed as a macro. Is the keyword before it mistyped?")
    endif()
  endforeach()
endfunction()
