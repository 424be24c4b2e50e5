# Links through `torchext link`, which notes what the linker read and then audits the library: it
# resolves it as the dynamic loader would.

# Puts the launcher before the user's own. <option>... say what to audit against.
function(_torchext_add_link_launcher target)
  _torchext_use_tool(tool ${target})
  get_target_property(folder ${target} BINARY_DIR)
  _torchext_property(users ${target} CXX_LINKER_LAUNCHER)
  set(launcher "${tool}" link "--output=${folder}/CMakeFiles/${target}.torchext/link-inputs.txt")
  set_property(
    TARGET ${target}
    PROPERTY CXX_LINKER_LAUNCHER ${launcher} ${ARGN} -- ${users}
  )
  # Before CMake 4.1 a CUDA link takes no launcher. It runs the C++ compiler too.
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
endfunction()

function(_torchext_add_audit target)
  _torchext_get_facts(torch_root python_executable python_problem)
  _torchext_property(kind ${target} _TORCHEXT_KIND)
  _torchext_folder_variable(allowed ${target} TORCH_EXTENSION_ALLOW)
  _torchext_property(has_install_rpath ${target} BUILD_WITH_INSTALL_RPATH)
  _torchext_property(has_no_rpath ${target} SKIP_BUILD_RPATH)
  if(has_install_rpath OR has_no_rpath OR CMAKE_SKIP_RPATH)
    # Its helpers are meant to be found only once it is installed.
    list(APPEND allowed missing-library)
  endif()
  list(JOIN allowed "," allowed)

  set(options "--allow=${allowed}")
  # A helper may take symbols from the library that loads it, and is audited as part of that.
  # The libraries of a cross build's machine are not here to be looked at.
  if(NOT kind STREQUAL "library" AND NOT CMAKE_CROSSCOMPILING)
    if(python_problem)
      list(APPEND options "--torch=${torch_root}")
    else()
      list(APPEND options "--python=${python_executable}")
    endif()
  endif()
  _torchext_add_link_launcher(${target} ${options})
endfunction()
