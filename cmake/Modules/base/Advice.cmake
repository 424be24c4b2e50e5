# Advice in the terms of the interface that the user is in.

# Sets <out> to how the user gives a setting: as the CMake variable <variable>, under pip as
# <pip variable> in the environment, and for setup.py and JIT builds as <front end variable> there.
function(
  _torchext_advise_setting
  out
  value
  variable
  pip_variable
  front_end_variable
)
  if(DEFINED ENV{TORCHEXT_INTERFACE})
    set(${out} "${front_end_variable}=${value} in the environment" PARENT_SCOPE)
  elseif(SKBUILD)
    set(${out} "${pip_variable}=${value} in the environment" PARENT_SCOPE)
  else()
    set(${out} "-D${variable}=${value}" PARENT_SCOPE)
  endif()
endfunction()

# <word> as one argument of a command that the user may paste into a shell.
function(_torchext_shell_word out word)
  if(NOT word MATCHES "^[A-Za-z0-9_/.+-]+$")
    string(REPLACE "'" "'\\''" word "${word}")
    set(word "'${word}'")
  endif()
  set(${out} "${word}" PARENT_SCOPE)
endfunction()
