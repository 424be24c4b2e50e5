# The fingerprint: JSON in an ELF note. Its format is in docs/fingerprint.md.

# Adds the source that holds the note. Its text is a property, filled in when the target is finished.
function(_torchext_add_fingerprint target)
  _torchext_load_facts(torch_version)
  string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" unused "${torch_version}")
  set(major ${CMAKE_MATCH_1})
  set(minor ${CMAKE_MATCH_2})
  set(note "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},_TORCHEXT_NOTE>>")
  set(needs "$<TARGET_PROPERTY:${target},_TORCHEXT_NEEDS>")
  set(name "$<TARGET_FILE_BASE_NAME:${target}>")
  _torchext_package_file(guard runtime/guard/load_guard.h)
  _torchext_escape_expression(guard "${guard}")
  _torchext_package_file(template_file runtime/fingerprint.cpp.in)
  file(READ "${template_file}" template)
  string(CONFIGURE "${template}" content @ONLY)

  set(source "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.torchext/fingerprint$<CONFIG>.cpp")
  file(GENERATE OUTPUT "${source}" CONTENT "${content}" TARGET ${target} CONDITION "$<COMPILE_LANGUAGE:CXX>")
  target_sources(${target} PRIVATE "${source}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})
endfunction()

# The requirements in the fingerprint <json>, as the macros that the load guard reads.
function(_torchext_guard_macros out json)
  string(JSON build ERROR_VARIABLE absent GET "${json}" torch build)
  set(text "#define TORCHEXT_BUILT_FOR \"${build}\"\n")
  foreach(
    path
    IN
    ITEMS
      torch.min
      torch.below
      torch.exact
      patch.version
      patch.if_imports
      cxx11_abi
      cuda_major
      openmp
      python.abi
      python.min
  )
    string(REPLACE "." ";" keys ${path})
    string(JSON value ERROR_VARIABLE absent GET "${json}" requires ${keys})
    if(absent)
      set(value "")
    endif()
    string(MAKE_C_IDENTIFIER ${path} name)
    string(TOUPPER ${name} name)
    string(APPEND text "#define TORCHEXT_NEEDS_${name} \"${value}\"\n")
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_torchext_json_strings out)
  list(TRANSFORM ARGN REPLACE "^.+$" "\"\\0\"" OUTPUT_VARIABLE strings)
  list(JOIN strings "," strings)
  set(${out} "[${strings}]" PARENT_SCOPE)
endfunction()

# Which torch a binary that is built against <build> can be loaded with, as JSON.
# Releases keep their ABI within a minor version; a nightly or vendor build promises nothing.
function(_torchext_torch_requirement out build)
  if(
    build MATCHES "^([0-9]+)\\.([0-9]+)\\.[0-9]+(\\.post[0-9]+)?(\\+(cpu|cu[0-9]+|rocm[0-9]|xpu)[a-z0-9.]*)?$"
  )
    math(EXPR next "${CMAKE_MATCH_2} + 1")
    set(
      ${out}
      "{\"min\": \"${CMAKE_MATCH_1}.${CMAKE_MATCH_2}\", \"below\": \"${CMAKE_MATCH_1}.${next}\"}"
      PARENT_SCOPE
    )
  else()
    set(${out} "{\"exact\": \"${build}\"}" PARENT_SCOPE)
  endif()
endfunction()

function(_torchext_cuda_fingerprint out all_codes part_codes)
  _torchext_load_facts(toolkit_version)
  _torchext_json_strings(architectures ${all_codes})
  set(json "{\"toolkit\": \"${toolkit_version}\", \"architectures\": ${architectures}, \"subsets\": []}")
  foreach(part IN LISTS part_codes)
    string(REPLACE "," ";" part "${part}")
    _torchext_json_strings(subset ${part})
    string(JSON end LENGTH "${json}" subsets)
    string(JSON json SET "${json}" subsets ${end} "${subset}")
  endforeach()
  set(${out} "${json}" PARENT_SCOPE)
endfunction()

function(_torchext_fill_fingerprint target uses_cuda all_codes part_codes)
  _torchext_load_facts(
    torch_version
    torch_build
    torch_cuda_version
    torch_cxx11_abi
    python_abi
    lean_headers
    openmp_runtime
    python_pybind11_internals
  )
  _torchext_property(kind ${target} _TORCHEXT_KIND)
  _torchext_folder_variable(compiler_id ${target} CMAKE_CXX_COMPILER_ID)
  _torchext_folder_variable(compiler_version ${target} CMAKE_CXX_COMPILER_VERSION)
  set(abi false)
  if(torch_cxx11_abi)
    set(abi true)
  endif()
  set(torch_cuda null)
  if(torch_cuda_version)
    set(torch_cuda "\"${torch_cuda_version}\"")
  endif()
  _torchext_torch_requirement(torch_range "${torch_build}")

  set(json "{\"format\": 1, \"name\": \"@name@\", \"kind\": \"${kind}\", \"cuda\": null}")
  string(
    JSON json
    SET "${json}"
    torch
    "{\"version\": \"${torch_version}\", \"build\": \"${torch_build}\", \"cuda\": ${torch_cuda}, \"cxx11_abi\": ${abi}}"
  )
  string(
    JSON json
    SET "${json}"
    compiler
    "{\"id\": \"${compiler_id}\", \"version\": \"${compiler_version}\", \"standard\": \"@standard@\"}"
  )
  string(JSON json SET "${json}" lean_headers ${lean_headers})
  # A setup.py does not say whether its extension is imported or given to torch.ops.load_library.
  _torchext_property(may_be_ops ${target} _TORCHEXT_MAY_BE_OPS)
  if(may_be_ops)
    string(JSON json SET "${json}" may_be_ops true)
  endif()
  string(JSON json SET "${json}" requires "{\"torch\": ${torch_range}, \"cxx11_abi\": ${abi}}")
  _torchext_property(floor ${target} _TORCHEXT_STABLE_ABI)
  if(floor)
    # The stable functions are C, so the string ABI does not matter either.
    string(JSON json SET "${json}" requires "{\"torch\": {\"min\": \"${floor}\"}}")
  elseif(torch_version MATCHES "^2\\.9\\." AND torch_range MATCHES "below")
    # 2.9.1 put two virtual functions into the middle of at::CUDAHooksInterface.
    string(
      JSON json
      SET "${json}"
      requires
      patch
      "{\"version\": \"${torch_version}\", \"if_imports\": \"_ZN2at6detail12getCUDAHooksEv\"}"
    )
  endif()
  if(openmp_runtime)
    string(JSON json SET "${json}" requires openmp "\"${openmp_runtime}\"")
  endif()
  if(uses_cuda)
    _torchext_cuda_fingerprint(cuda "${all_codes}" "${part_codes}")
    string(JSON json SET "${json}" cuda "${cuda}")
    string(REGEX MATCH "^[0-9]+" cuda_major "${torch_cuda_version}")
    string(JSON json SET "${json}" requires cuda_major ${cuda_major})
  endif()

  _torchext_property(limited_api ${target} _TORCHEXT_LIMITED_API)
  _torchext_link_closure(closure ${target})
  if(TorchExtension::python IN_LIST closure)
    string(JSON json SET "${json}" requires python "{\"abi\": \"${python_abi}\"}")
    string(JSON json SET "${json}" torch pybind11 "\"${python_pybind11_internals}\"")
  elseif(limited_api)
    string(JSON json SET "${json}" requires python "{\"min\": \"${limited_api}\"}")
  elseif(kind STREQUAL "module")
    string(JSON json SET "${json}" requires python "{\"abi\": \"${python_abi}\"}")
  endif()

  _torchext_guard_macros(needs "${json}")
  set_property(TARGET ${target} PROPERTY _TORCHEXT_NEEDS "${needs}")

  # No value holds a space, so this leaves the same bytes under every CMake. Then it becomes an assembler string.
  string(REGEX REPLACE "[ \t\n]" "" json "${json}")
  string(REPLACE "\"" "\\\"" json "${json}")
  # The compiler fills this in: only it sees the flags whose conditions are unknown here.
  string(REPLACE "\\\"@standard@\\\"" ")note\" TORCHEXT_STANDARD R\"note(" json "${json}")
  string(REPLACE "@name@" "$<TARGET_FILE_BASE_NAME:${target}>" json "${json}")
  set_property(TARGET ${target} PROPERTY _TORCHEXT_NOTE "${json}")
endfunction()
