# Refuses a torch that is too old, damaged, or beyond the compiler.

# Sets <out> to the reason why the probed torch cannot be built against, or to nothing.
function(_torchext_judge_torch out)
  _torchext_get_facts(torch_root torch_prefix torch_lib_dir torch_version)
  _torchext_get_facts(torch_build torch_cuda_version torch_cxx11_abi cuda_wanted)
  _torchext_get_facts(torch_standard)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" header_release "${torch_version}")
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" library_release "${torch_build}")
  set(reinstall "Reinstall torch, or name another with Torch_ROOT or Python_EXECUTABLE.")
  set(refusal "")
  set(damage "")
  if(NOT torch_version MATCHES "^[0-9]+\\.[0-9]+\\.[0-9]+$")
    set(damage "the torch in ${torch_root} has libraries, but its headers are missing")
  elseif(torch_version VERSION_LESS 2.1)
    set(
      refusal
      "[torch-version]: torch 2.1 or later is needed, but ${torch_root} is torch ${torch_version}.\nUpgrade torch."
    )
  elseif(torch_cxx11_abi STREQUAL "")
    set(damage "${torch_lib_dir}/libc10.so is damaged: it holds none of torch's symbols")
  elseif(NOT EXISTS "${torch_lib_dir}/libtorch_cpu.so" OR NOT EXISTS "${torch_lib_dir}/libtorch.so")
    set(damage "${torch_lib_dir} lacks libtorch.so or libtorch_cpu.so")
  elseif(torch_cuda_version AND NOT EXISTS "${torch_lib_dir}/libc10_cuda.so")
    set(
      damage
      "${torch_root} says that it is built for CUDA ${torch_cuda_version}, but ${torch_lib_dir} has no libc10_cuda.so"
    )
  elseif(NOT header_release STREQUAL library_release)
    _torchext_finding(
      refusal
      torch-mixed
      "the headers in ${torch_prefix}/include are torch ${torch_version}, "
      "but the libraries in ${torch_root} are torch ${torch_build}.\n${reinstall}"
    )
  endif()
  if(damage)
    set(refusal "[torch-mixed]: ${damage}.\n${reinstall}")
  endif()

  foreach(backend IN ITEMS "hip:ROCm" "xpu:XPU")
    string(REGEX MATCH "(.*):(.*)" backend "${backend}")
    if(NOT refusal AND cuda_wanted AND EXISTS "${torch_lib_dir}/libc10_${CMAKE_MATCH_1}.so")
      set(
        refusal
        "does not build ${CMAKE_MATCH_2} code, and ${torch_root} is a ${CMAKE_MATCH_2} torch.\nTo build the CPU code alone, set TORCH_EXTENSION_CUDA=OFF in the environment."
      )
    endif()
  endforeach()

  set(oldest 9)
  if(torch_standard GREATER 17)
    set(oldest 10)
  endif()
  if(
    NOT refusal
    AND
      (
        CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest
        OR NOT "cxx_std_${torch_standard}" IN_LIST CMAKE_CXX_COMPILE_FEATURES
      )
  )
    _torchext_advise_setting(how "<a newer compiler>" CMAKE_CXX_COMPILER CXX CXX)
    _torchext_finding(
      refusal
      host-compiler
      "torch ${torch_version} needs C++${torch_standard}, for which ${CMAKE_CXX_COMPILER_ID} "
      "${CMAKE_CXX_COMPILER_VERSION} (${CMAKE_CXX_COMPILER}) is too old.\n"
      "Use a new build folder, and ${how}."
    )
  endif()
  set(${out} "${refusal}" PARENT_SCOPE)
endfunction()
