# TorchExtension::torchext: the installed tool, or one built from the source tree that this file is in.

function(_torchext_tool_path out)
  get_target_property(path TorchExtension::torchext LOCATION)
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# Keeps <target> from compiling before the tool is built.
function(_torchext_wait_for_tool target)
  if(TARGET torchext_tool)
    add_dependencies(${target} torchext_tool)
  endif()
endfunction()

function(_torchext_import_tool)
  if(TARGET TorchExtension::torchext)
    return()
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH package_dir)
  if(EXISTS "${package_dir}/TorchExtensionTool.cmake")
    include("${package_dir}/TorchExtensionTool.cmake")
    set_property(TARGET TorchExtension::torchext PROPERTY IMPORTED_GLOBAL TRUE)
    return()
  endif()

  # A project of its own, so that it inherits none of the user's sanitizer or ABI flags.
  cmake_path(GET package_dir PARENT_PATH source_dir)
  _torchext_scratch_dir(tool_dir tool)
  set(tool "${tool_dir}/build/torchext")
  set(
    settings
    -DCMAKE_BUILD_TYPE:STRING=Release
    -DCMAKE_CONFIGURATION_TYPES:STRING=Release
    -DCMAKE_CXX_FLAGS:STRING=
    -DCMAKE_EXE_LINKER_FLAGS:STRING=
  )
  list(
    APPEND settings
    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE:PATH=${tool_dir}/build"
    "-DCMAKE_INSTALL_PREFIX:PATH=${tool_dir}"
  )
  if(NOT CMAKE_CROSSCOMPILING)
    _torchext_cxx_compiler(compiler)
    list(APPEND settings "-DCMAKE_CXX_COMPILER:FILEPATH=${compiler}")
  endif()
  foreach(name IN ITEMS CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH nlohmann_json_DIR)
    if(${name})
      string(REPLACE ";" "|" value "${${name}}")
      list(APPEND settings "-D${name}:STRING=${value}")
    endif()
  endforeach()

  include(ExternalProject)
  ExternalProject_Add(
    torchext_tool
    PREFIX "${tool_dir}"
    SOURCE_DIR "${source_dir}"
    BINARY_DIR "${tool_dir}/build"
    LIST_SEPARATOR "|"
    CMAKE_ARGS ${settings}
    BUILD_COMMAND "${CMAKE_COMMAND}" --build . --config Release
    INSTALL_COMMAND ""
    BUILD_BYPRODUCTS "${tool}"
  )
  _torchext_glob(sources "${source_dir}" "src/*/*")
  ExternalProject_Add_StepDependencies(
    torchext_tool
    build
    ${sources}
    "${package_dir}/scripts/describe_interpreter.py"
  )
  add_executable(TorchExtension::torchext IMPORTED GLOBAL)
  set_property(TARGET TorchExtension::torchext PROPERTY IMPORTED_LOCATION "${tool}")
  add_dependencies(TorchExtension::torchext torchext_tool)
endfunction()
