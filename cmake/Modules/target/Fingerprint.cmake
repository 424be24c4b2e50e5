# The fingerprint: JSON in an ELF note. Its format is in docs/fingerprint.md.

# Adds the source that holds the note. Its text is a property, filled in when the target is finished.
function(_torchext_add_fingerprint target)
  _torchext_get_facts(torch_version torch_build)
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
  # GCC's scan for modules fails on a header whose path is not ASCII, as this package's may be.
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES ITEMS "${CMAKE_BUILD_TYPE}")
    string(REPLACE "$<CONFIG>" "${config}" file "${source}")
    set_property(SOURCE "${file}" PROPERTY CXX_SCAN_FOR_MODULES FALSE)
  endforeach()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})
endfunction()

# Sets <out> to <json> with members added. Each is <key>=<value> or <object>.<key>=<value>, where the
# value is JSON with ' for ".
function(_torchext_add_json_members out json)
  foreach(member IN LISTS ARGN)
    string(REPLACE "'" "\"" member "${member}")
    string(REGEX MATCH "^(([^.=]+)\\.)?([^=]+)=(.*)$" unused "${member}")
    string(JSON unused ERROR_VARIABLE is_new TYPE "${json}" "${CMAKE_MATCH_2}")
    if(CMAKE_MATCH_2 AND is_new)
      string(JSON json SET "${json}" ${CMAKE_MATCH_2} "{}")
    endif()
    string(JSON json SET "${json}" ${CMAKE_MATCH_2} ${CMAKE_MATCH_3} "${CMAKE_MATCH_4}")
  endforeach()
  set(${out} "${json}" PARENT_SCOPE)
endfunction()

# What <target> can be loaded with, as members for _torchext_add_json_members. The keys are those of
# the rule REQUIREMENTS. <abi> is true or false.
function(_torchext_requirements out target abi)
  _torchext_get_facts(torch_version torch_build torch_cuda_version openmp_runtime)
  _torchext_property(floor ${target} _TORCHEXT_STABLE_ABI)
  _torchext_rule(release RELEASE_PATTERN)
  if(floor)
    # The stable functions are C, so the string ABI does not matter either.
    set(needs "torch.min='${floor}'")
  elseif(torch_build MATCHES "${release}")
    # Releases keep their ABI within a minor version.
    math(EXPR next "${CMAKE_MATCH_2} + 1")
    set(
      needs
      "torch.min='${CMAKE_MATCH_1}.${CMAKE_MATCH_2}'"
      "torch.below='${CMAKE_MATCH_1}.${next}'"
      cxx11_abi=${abi}
    )
    if(torch_version MATCHES "^2\\.9\\.")
      # 2.9.1 put two virtual functions into the middle of at::CUDAHooksInterface.
      list(APPEND needs "patch.version='${torch_version}'" "patch.if_imports='_ZN2at6detail12getCUDAHooksEv'")
    endif()
  else()
    set(needs "torch.exact='${torch_build}'" cxx11_abi=${abi})
  endif()
  if(openmp_runtime)
    list(APPEND needs "openmp='${openmp_runtime}'")
  endif()
  _torchext_property(languages ${target} _TORCHEXT_LANGUAGES)
  if("CUDA" IN_LIST languages)
    string(REGEX MATCH "^[0-9]+" major "${torch_cuda_version}")
    list(APPEND needs cuda_major=${major})
  endif()

  _torchext_property(kind ${target} _TORCHEXT_KIND)
  _torchext_property(limited_api ${target} _TORCHEXT_LIMITED_API)
  _torchext_link_closure(closure ${target})
  if(TorchExtension::python IN_LIST closure OR (kind STREQUAL "module" AND NOT limited_api))
    _torchext_get_facts(python_abi)
    list(APPEND needs "python.abi='${python_abi}'")
  elseif(limited_api)
    list(APPEND needs "python.min='${limited_api}'")
  endif()
  set(${out} "${needs}" PARENT_SCOPE)
endfunction()

# The value of the member `cuda`.
function(_torchext_cuda_fingerprint out target)
  _torchext_get_facts(toolkit_version)
  _torchext_embedded_architectures(codes ${target})
  list(TRANSFORM codes_parts REPLACE "^.+$" "[\\0]")
  string(REGEX REPLACE "[a-z]+_[0-9]+[af]?" "'\\0'" lists "[${codes}], 'subsets': [${codes_parts}]")
  string(REPLACE ";" "," lists "${lists}")
  set(${out} "{'toolkit': '${toolkit_version}', 'architectures': ${lists}}" PARENT_SCOPE)
endfunction()

function(_torchext_fill_fingerprint target)
  _torchext_get_facts(torch_version torch_build torch_cuda_version torch_cxx11_abi)
  _torchext_get_facts(lean_headers pybind11_internals)
  _torchext_property(kind ${target} _TORCHEXT_KIND)
  _torchext_folder_variable(compiler_id ${target} CMAKE_CXX_COMPILER_ID)
  _torchext_folder_variable(compiler_version ${target} CMAKE_CXX_COMPILER_VERSION)
  set(abi false)
  if(torch_cxx11_abi)
    set(abi true)
  endif()

  set(members format=1 "name='@name@'" "kind='${kind}'")
  list(APPEND members lean_headers=${lean_headers} cuda=null)
  list(
    APPEND members
    "torch={'version': '${torch_version}', 'build': '${torch_build}', 'cuda': null, 'cxx11_abi': ${abi}}"
    "compiler={'id': '${compiler_id}', 'version': '${compiler_version}', 'standard': '@standard@'}"
  )
  if(torch_cuda_version)
    list(APPEND members "torch.cuda='${torch_cuda_version}'")
  endif()
  _torchext_link_closure(closure ${target})
  if(TorchExtension::python IN_LIST closure)
    list(APPEND members "torch.pybind11='${pybind11_internals}'")
  endif()
  _torchext_property(languages ${target} _TORCHEXT_LANGUAGES)
  if("CUDA" IN_LIST languages)
    _torchext_cuda_fingerprint(cuda ${target})
    list(APPEND members "cuda=${cuda}")
  endif()
  # A setup.py does not say whether its extension is imported or given to torch.ops.load_library.
  _torchext_property(may_be_ops ${target} _TORCHEXT_MAY_BE_OPS)
  if(may_be_ops)
    list(APPEND members may_be_ops=true)
  endif()
  _torchext_requirements(needs ${target} ${abi})
  _torchext_add_json_members(requires "{}" ${needs})
  _torchext_add_json_members(json "{\"requires\": ${requires}}" ${members})

  # The load guard reads them as " torch.min=2.11 torch.below=2.12".
  string(REPLACE "'" "" needs ";${needs}")
  list(JOIN needs " " needs)
  set_property(TARGET ${target} PROPERTY _TORCHEXT_NEEDS "${needs}")

  # No value holds a space, so this leaves the same bytes under every CMake. Then it becomes an assembler string.
  string(REGEX REPLACE "[ \t\n]" "" json "${json}")
  string(REPLACE "\"" "\\\"" json "${json}")
  # The compiler fills this in: only it sees the flags whose conditions are unknown here.
  string(REPLACE "\\\"@standard@\\\"" ")note\" TORCHEXT_STANDARD R\"note(" json "${json}")
  string(REPLACE "@name@" "$<TARGET_FILE_BASE_NAME:${target}>" json "${json}")
  set_property(TARGET ${target} PROPERTY _TORCHEXT_NOTE "${json}")
endfunction()
