# What find_package learned about torch, the interpreter and the toolkit. A build has
# one of each, and targets are finished outside the scope that found them, so the facts
# are kept apart from variables.

# Stores the variables of these names.
function(_torchext_store_facts)
  foreach(_name IN LISTS ARGN)
    set_property(GLOBAL PROPERTY _torchext_${_name} "${${_name}}")
  endforeach()
endfunction()

# Sets variables of these names; a fact that was never stored is empty.
function(_torchext_load_facts)
  foreach(_name IN LISTS ARGN)
    get_property(_value GLOBAL PROPERTY _torchext_${_name})
    set(${_name} "${_value}" PARENT_SCOPE)
  endforeach()
endfunction()

# Like get_target_property, but an unset property is empty.
function(_torchext_property out target name)
  get_property(value TARGET ${target} PROPERTY ${name})
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# A variable as the folder that created <target> left it.
function(_torchext_folder_variable out target name)
  get_target_property(folder ${target} BINARY_DIR)
  get_directory_property(value DIRECTORY "${folder}" DEFINITION ${name})
  set(${out} "${value}" PARENT_SCOPE)
endfunction()
