# The targets TorchExtension::torch and TorchExtension::python.

# Sets <out> to a folder that holds links to <entries> of <folder>, and nothing else.
function(_torchext_link_headers out name folder entries)
  _torchext_scratch_dir(links "${name}")
  file(REMOVE_RECURSE "${links}")
  file(MAKE_DIRECTORY "${links}")
  foreach(entry IN LISTS entries)
    if(EXISTS "${folder}/${entry}")
      file(CREATE_LINK "${folder}/${entry}" "${links}/${entry}" SYMBOLIC)
    endif()
  endforeach()
  set(${out} "${links}" PARENT_SCOPE)
endfunction()

function(_torchext_add_torch_headers target)
  _torchext_get_facts(torch_root torch_prefix pybind11_include_dir python_include_dir)
  set(headers "${torch_prefix}/include")
  # conda's include folder holds every package's headers, which must not hide the user's own choices.
  if(EXISTS "${torch_prefix}/conda-meta")
    _torchext_host_option(last_resort "-idirafter${headers}")
    target_compile_options(${target} INTERFACE ${last_resort})
    _torchext_link_headers(headers torch-headers "${headers}" "ATen;THC;c10;caffe2;torch;fmt;sleef.h")
  endif()
  set(folders "${headers}" "${headers}/torch/csrc/api/include")

  set(torch_header_folders ATen c10 caffe2 torch)
  list(TRANSFORM torch_header_folders PREPEND "${torch_prefix}/include/")
  if(pybind11_include_dir)
    list(APPEND torch_header_folders "${pybind11_include_dir}/pybind11")
  endif()
  _torchext_set_facts(torch_header_folders)

  # Op libraries include <torch/extension.h>, and with it these two, without using Python.
  if(pybind11_include_dir AND NOT pybind11_include_dir STREQUAL headers)
    _torchext_link_headers(pybind11_headers pybind11-headers "${pybind11_include_dir}" pybind11)
    list(PREPEND folders "${pybind11_headers}")
  endif()
  list(APPEND folders "${torch_root}/include" ${python_include_dir})
  if(EXISTS "${torch_root}/conda-meta")
    list(REMOVE_ITEM folders "${torch_root}/include")
  endif()
  foreach(folder IN LISTS folders)
    if(EXISTS "${folder}")
      target_include_directories(${target} INTERFACE "${folder}")
    endif()
  endforeach()
endfunction()

function(_torchext_import_torch)
  _torchext_get_facts(torch_lib_dir torch_version torch_build torch_cuda_version)
  _torchext_get_facts(torch_cxx11_abi torch_is_debug_build torch_standard)
  set(target TorchExtension::torch)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  _torchext_add_torch_headers(${target})

  # A changed command line recompiles everything, whatever dates the new torch's headers carry.
  file(SIZE "${torch_lib_dir}/libtorch_cpu.so" size)
  file(REAL_PATH "${torch_lib_dir}" behind_links)
  string(REPLACE "${torch_lib_dir}" "" behind_links "${behind_links}")
  string(SHA1 identity "${torch_version} ${torch_build} ${torch_cuda_version} ${size}${behind_links}")
  string(SUBSTRING "${identity}" 0 8 identity)
  target_compile_definitions(${target} INTERFACE TORCHEXT_TORCH_ID=0x${identity})
  target_compile_definitions(${target} INTERFACE _GLIBCXX_USE_CXX11_ABI=${torch_cxx11_abi})
  _torchext_define_pybind11_key(${target})
  # Some of torch's classes, such as at::RecordFunction, have other members without it.
  if(NOT torch_is_debug_build)
    target_compile_definitions(
      ${target}
      INTERFACE "$<$<AND:$<CONFIG:>,$<NOT:$<BOOL:$<TARGET_PROPERTY:_TORCHEXT_NO_DEFAULTS>>>>:NDEBUG>"
    )
  endif()
  # Targets of torch_add_* get their standard from target/Defaults.cmake, where a user's -std wins.
  set_property(
    TARGET ${target}
    PROPERTY
      INTERFACE_COMPILE_FEATURES
        "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:_TORCHEXT_KIND>>>:cxx_std_${torch_standard}>"
  )

  # No symbol refers to libtorch.so, but it loads the backends.
  target_link_libraries(
    ${target}
    INTERFACE
      "${torch_lib_dir}/libtorch_cpu.so"
      "${torch_lib_dir}/libc10.so"
      "-Wl,--push-state,--no-as-needed,-l:libtorch.so,--pop-state"
  )
  target_link_directories(${target} INTERFACE "${torch_lib_dir}")
  # torch's libraries may need a newer libstdc++ than the compiler's; they find their own at run time.
  target_link_options(${target} INTERFACE "$<HOST_LINK:LINKER:--allow-shlib-undefined>")
  _torchext_add_openmp(${target})
endfunction()

function(_torchext_import_python)
  _torchext_get_facts(python_torch_dir python_problem python_include_dir)
  set(library "${python_torch_dir}/lib/libtorch_python.so")
  if(python_problem OR NOT EXISTS "${python_include_dir}/Python.h" OR NOT EXISTS "${library}")
    return()
  endif()
  add_library(TorchExtension::python INTERFACE IMPORTED GLOBAL)
  target_link_libraries(TorchExtension::python INTERFACE "${library}" TorchExtension::torch)
  target_compile_definitions(TorchExtension::python INTERFACE TORCH_API_INCLUDE_EXTENSION_H)
endfunction()

# Why no Python module can be built, as a finding; nothing if one can.
function(_torchext_python_obstacle out)
  _torchext_get_facts(torch_root python_executable python_include_dir python_problem)
  set(obstacle "")
  if(python_problem)
    set(
      obstacle
      "[torch-mixed]: Python is needed with the torch in ${torch_root}, but ${python_problem}.\nPass -DPython_EXECUTABLE=<the interpreter that has this torch>."
    )
  elseif(NOT TARGET TorchExtension::python)
    set(
      obstacle
      "[build-tools]: ${python_include_dir}/Python.h or torch's libtorch_python.so is missing.\nInstall the development files of ${python_executable} (on Debian: python3-dev)."
    )
  endif()
  set(${out} "${obstacle}" PARENT_SCOPE)
endfunction()
