# STABLE_ABI <floor>: one binary for that torch and all later ones. The link audit holds it to that.

function(_torchext_set_up_stable_abi target floor)
  _torchext_get_facts(torch_version torch_root)
  string(REGEX REPLACE "^([0-9]+\\.[0-9]+)\\.0$" "\\1" floor "${floor}")
  if(torch_version VERSION_LESS 2.10)
    _torchext_fail(
      "${target} [stable-abi]: STABLE_ABI needs the headers of torch 2.10 or later, but this is torch ${torch_version} (${torch_root}).\n"
      "Build with a later torch; the result still runs on 2.9."
    )
  elseif(
    NOT floor MATCHES "^([0-9]+)\\.([0-9]+)$"
    OR floor VERSION_LESS 2.9
    OR floor VERSION_GREATER torch_version
  )
    string(REGEX MATCH "^[0-9]+\\.[0-9]+" newest "${torch_version}")
    _torchext_fail(
      "${target} [stable-abi]: STABLE_ABI is ${floor}, but this is torch ${torch_version} (${torch_root}).\n"
      "Give a version from 2.9 to ${newest}."
    )
  endif()
  math(EXPR version "(${CMAKE_MATCH_1} << 56) | (${CMAKE_MATCH_2} << 48)" OUTPUT_FORMAT HEXADECIMAL)
  target_compile_definitions(${target} PRIVATE TORCH_TARGET_VERSION=${version})
  set_property(TARGET ${target} PROPERTY _TORCHEXT_STABLE_ABI ${floor})
endfunction()
