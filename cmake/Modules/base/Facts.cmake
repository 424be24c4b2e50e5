# What find_package learned about torch, the interpreter and the toolkit. A build has one of each,
# and targets are finished outside the scope that found them, so facts are not variables.

# Records the variables of these names as facts. Only one file may set a fact: its owner.
function(_torchext_set_facts)
  foreach(_name IN LISTS ARGN)
    set_property(GLOBAL PROPERTY "_torchext_fact ${_name}" "${${_name}}")
  endforeach()
endfunction()

# Stops on a name that no owner has set, so that a mistyped one cannot read as empty.
function(_torchext_fact out name)
  get_property(is_known GLOBAL PROPERTY "_torchext_fact ${name}" SET)
  if(NOT is_known)
    message(FATAL_ERROR "TorchExtension has no fact \"${name}\". This is a bug in TorchExtension.")
  endif()
  get_property(value GLOBAL PROPERTY "_torchext_fact ${name}")
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# The same for several facts, each into a variable of its name.
function(_torchext_get_facts)
  foreach(_name IN LISTS ARGN)
    _torchext_fact(${_name} ${_name})
  endforeach()
  return(PROPAGATE ${ARGN})
endfunction()
