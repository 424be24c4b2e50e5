# Messages. A finding reads "<subject> [<code>]: <what was found and needed>", then the fix.

# CMake reflows unindented text, which would break paths and commands across lines.
function(_torchext_verbatim out text)
  string(REPLACE "\n" "\n " text "${text}")
  set(${out} " ${text}" PARENT_SCOPE)
endfunction()

# Stops with the concatenation of the arguments.
function(_torchext_fail)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "")
  string(CONCAT text ${arg_UNPARSED_ARGUMENTS})
  _torchext_verbatim(text "${text}")
  message(FATAL_ERROR "${text}")
endfunction()

# Whether TORCH_EXTENSION_ALLOW, as a variable or in the environment, names <code>.
function(_torchext_is_allowed out code)
  string(TOLOWER "${TORCH_EXTENSION_ALLOW},$ENV{TORCH_EXTENSION_ALLOW}" allowed)
  _torchext_rule(pattern ALLOW_PATTERN)
  string(REPLACE CODE ${code} pattern "${pattern}")
  string(REGEX MATCH "${pattern}" match "${allowed}")
  string(COMPARE NOTEQUAL "${match}" "" ${out})
  return(PROPAGATE ${out})
endfunction()

# Sets <out> to the finding "[<code>]: <text>...". If TORCH_EXTENSION_ALLOW names
# the code, it warns and sets <out> to nothing.
function(_torchext_finding out code)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "")
  string(CONCAT finding "[${code}]: " ${arg_UNPARSED_ARGUMENTS})
  _torchext_is_allowed(allowed ${code})
  if(allowed)
    _torchext_verbatim(
      warning
      "TorchExtension ${finding}\nGoing on, because TORCH_EXTENSION_ALLOW names ${code}."
    )
    message(WARNING "${warning}")
    set(finding "")
  endif()
  set(${out} "${finding}" PARENT_SCOPE)
endfunction()

# Stops with "<subject> [<code>]: <text>...", or only warns if TORCH_EXTENSION_ALLOW names the code.
function(_torchext_refuse subject code)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "")
  string(CONCAT text ${arg_UNPARSED_ARGUMENTS})
  _torchext_finding(finding ${code} "${text}")
  if(finding)
    _torchext_fail("${subject} ${finding}")
  endif()
endfunction()

function(_torchext_status text)
  if(NOT TorchExtension_FIND_QUIETLY)
    message(STATUS "TorchExtension: ${text}")
  endif()
endfunction()
