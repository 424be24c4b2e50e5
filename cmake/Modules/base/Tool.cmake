# TorchExtension::torchext: the installed tool, or one built from the source tree that this file is in.

# Sets <out> to the tool's path, and keeps <target> from compiling before the tool is built.
function(_torchext_use_tool out target)
  if(TARGET torchext_tool)
    add_dependencies(${target} torchext_tool)
  endif()
  get_target_property(${out} TorchExtension::torchext LOCATION)
  return(PROPAGATE ${out})
endfunction()

function(_torchext_import_tool)
  if(TARGET TorchExtension::torchext)
    return()
  endif()
  _torchext_package_file(package_dir .)
  if(EXISTS "${package_dir}/TorchExtensionTool.cmake")
    include("${package_dir}/TorchExtensionTool.cmake")
    set_property(TARGET TorchExtension::torchext PROPERTY IMPORTED_GLOBAL TRUE)
    return()
  endif()

  # A project of its own, so that it inherits none of the user's sanitizer or ABI flags.
  cmake_path(GET package_dir PARENT_PATH source_dir)
  _torchext_scratch_dir(tool_dir tool)
  set(tool "${tool_dir}/build/torchext")
  set(settings -DCMAKE_BUILD_TYPE:STRING=Release -DCMAKE_CONFIGURATION_TYPES:STRING=Release)
  list(APPEND settings -DCMAKE_CXX_FLAGS:STRING= -DCMAKE_EXE_LINKER_FLAGS:STRING=)
  list(APPEND settings "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE:PATH=${tool_dir}/build")
  list(APPEND settings "-DCMAKE_INSTALL_PREFIX:PATH=${tool_dir}")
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
  foreach(
    pattern
    IN
    ITEMS src/*.* src/*/* src/*/*/* cmake/runtime/shared/* cmake/scripts/*.py
  )
    _torchext_glob(sources "${source_dir}" "${pattern}")
    ExternalProject_Add_StepDependencies(torchext_tool build ${sources})
  endforeach()
  add_executable(TorchExtension::torchext IMPORTED GLOBAL)
  set_property(TARGET TorchExtension::torchext PROPERTY IMPORTED_LOCATION "${tool}")
  add_dependencies(TorchExtension::torchext torchext_tool)
endfunction()
