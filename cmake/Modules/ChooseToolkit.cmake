# Chooses the CUDA toolkit that matches torch, and checks it against the host compiler.

# Sets <out> to the nvcc that the user named, if any, and <out>_origin.
function(_torchext_named_nvcc out)
  set(${out} "" PARENT_SCOPE)
  foreach(
    name
    IN
    ITEMS CMAKE_CUDA_COMPILER CUDACXX CUDAToolkit_ROOT CUDA_HOME CUDA_PATH
  )
    if(name MATCHES "COMPILER|CXX")
      _torchext_setting(value ${name})
      string(REGEX REPLACE ";.*" "" value "${value}")
      get_filename_component(program "${value}" PROGRAM PROGRAM_ARGS unused)
      if(program)
        set(value "${program}")
      endif()
    else()
      _torchext_path_setting(value ${name})
      list(TRANSFORM value APPEND /bin/nvcc)
    endif()
    if(NOT value)
      continue()
    endif()
    set(${out} "${value}" PARENT_SCOPE)
    set(${out}_origin "${value_origin}" PARENT_SCOPE)
    return()
  endforeach()
endfunction()

# Every nvcc in the usual places, the one in use first.
function(_torchext_installed_nvccs out)
  _torchext_load_facts(torch_root torch_prefix python_site_dir)
  string(REPLACE ":" ";" folders "$ENV{PATH}")
  list(APPEND folders "${torch_prefix}/bin")
  foreach(prefix IN ITEMS "$ENV{CONDA_PREFIX}" "${torch_root}/../../../..")
    if(prefix AND EXISTS "${prefix}/conda-meta")
      list(APPEND folders "${prefix}/bin")
    endif()
  endforeach()
  list(TRANSFORM folders APPEND /nvcc OUTPUT_VARIABLE candidates)
  foreach(site IN ITEMS "${torch_root}/.." ${python_site_dir})
    _torchext_glob(wheels "${site}" "nvidia/*/bin/nvcc")
    list(APPEND candidates ${wheels})
  endforeach()
  file(GLOB system "/usr/local/cuda*/bin/nvcc")
  set(installed "")
  foreach(nvcc IN LISTS _TORCHEXT_ENABLED_NVCC candidates system)
    if(EXISTS "${nvcc}")
      _torchext_real_nvcc(nvcc "${nvcc}")
      list(APPEND installed "${nvcc}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES installed)
  set(${out} "${installed}" PARENT_SCOPE)
endfunction()

# nvcc finds its parts beside the path that it was called by, so a link to it fails.
function(_torchext_real_nvcc out nvcc)
  file(REAL_PATH "${nvcc}" real)
  if(real MATCHES "/nvcc$")
    set(nvcc "${real}")
  endif()
  set(${out} "${nvcc}" PARENT_SCOPE)
endfunction()

function(_torchext_nvcc_version out nvcc)
  execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
  string(REGEX MATCH "release [0-9.]+, V([0-9.]+)" unused "${banner}")
  set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Sets <out> to the versions among <version>... that work with <torch_cuda>, best first: the same
# minor release, then older ones, then newer ones (whose PTX needs a newer driver than torch's).
function(_torchext_rank_toolkits out torch_cuda)
  string(REGEX MATCH "^[0-9]+" major "${torch_cuda}")
  set(versions ${ARGN})
  list(FILTER versions INCLUDE REGEX "^${major}\\.")
  list(REMOVE_DUPLICATES versions)
  list(SORT versions COMPARE NATURAL)
  set(ranked "")
  foreach(version IN LISTS versions)
    string(REGEX MATCH "^[0-9]+\\.[0-9]+" release "${version}")
    if(release VERSION_GREATER torch_cuda)
      list(APPEND ranked ${version})
    else()
      list(PREPEND ranked ${version})
    endif()
  endforeach()
  set(${out} "${ranked}" PARENT_SCOPE)
endfunction()

# CMake takes CXX="ccache g++" as the compiler ccache, with a first argument.
function(_torchext_cxx_compiler out)
  set(compiler "${CMAKE_CXX_COMPILER}")
  separate_arguments(words UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  foreach(word IN LISTS words)
    if(word MATCHES "^-")
      break()
    endif()
    get_filename_component(compiler "${word}" PROGRAM)
  endforeach()
  set(${out} "${compiler}" PARENT_SCOPE)
endfunction()

function(_torchext_host_compiler out)
  _torchext_setting(host CUDAHOSTCXX)
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host "${CMAKE_CUDA_HOST_COMPILER}")
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    set(host "") # nvcc's own choice
  elseif(NOT host)
    _torchext_cxx_compiler(host)
  endif()
  set(${out} "${host}" PARENT_SCOPE)
endfunction()

# Has <nvcc> build an empty program, and sets <out> to its errors; to nothing if it succeeds.
# enable_language does the same, but a failure there would stop a project that needs no CUDA.
function(_torchext_try_nvcc out nvcc version options)
  set(${out} "" PARENT_SCOPE)
  _torchext_host_compiler(host)
  if(CMAKE_CUDA_COMPILER_LOADED OR _TORCHEXT_ENABLED_TOOLKIT STREQUAL "${nvcc}|${version}|${host}")
    return()
  endif()
  _torchext_identification_flags(flags ${version})
  separate_arguments(flags UNIX_COMMAND "${flags} ${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}")
  # NVIDIA's wheels keep their libraries where nvcc does not look.
  get_filename_component(libraries "${nvcc}/../../lib" ABSOLUTE)
  _torchext_package_file(source scripts/empty_program.cu)
  _torchext_scratch_dir(folder nvcc-trial)
  file(COPY "${source}" DESTINATION "${folder}")
  execute_process(
    COMMAND "${nvcc}" ${options} ${flags} "-L${libraries}" empty_program.cu
    WORKING_DIRECTORY "${folder}"
    RESULT_VARIABLE status
    OUTPUT_VARIABLE errors
    ERROR_VARIABLE errors
  )
  file(REMOVE_RECURSE "${folder}")
  if(NOT status EQUAL 0)
    set(${out} "${errors}exit status ${status}" PARENT_SCOPE)
  endif()
endfunction()

# Sets <out> to a finding if <nvcc> cannot be used. The toolkit's headers hold its range
# of host compilers, so preprocessing an empty file asks the authority itself.
function(_torchext_judge_toolkit out nvcc version)
  _torchext_host_compiler(host)
  set(options "")
  if(host)
    list(APPEND options "-ccbin=${host}")
  endif()
  if("${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_INIT} $ENV{CUDAFLAGS}" MATCHES "-allow-unsupported-compiler")
    list(APPEND options -allow-unsupported-compiler)
  endif()
  execute_process(
    COMMAND "${nvcc}" ${options} -E -x cu /dev/null
    RESULT_VARIABLE status
    OUTPUT_QUIET
    ERROR_VARIABLE errors
  )

  set(finding "")
  set(failure "")
  if(errors MATCHES "-- (unsupported [^\n]*)")
    string(REGEX REPLACE "[ .]*The nvcc flag.*" "" complaint "${CMAKE_MATCH_1}")
    execute_process(
      COMMAND "${host}" -dumpversion
      OUTPUT_VARIABLE host_version
      OUTPUT_STRIP_TRAILING_WHITESPACE
      ERROR_QUIET
    )
    _torchext_finding(
      finding
      host-compiler
      "nvcc ${version} (${nvcc}) refuses the host compiler ${host}, version ${host_version}: ${complaint}\n"
      "Pass -DCMAKE_CUDA_HOST_COMPILER=<a compiler in that range>, or use a toolkit that accepts this one."
    )
  elseif(NOT status EQUAL 0)
    set(failure "${errors}exit status ${status}")
  endif()
  if(NOT finding AND NOT failure)
    _torchext_try_nvcc(failure "${nvcc}" ${version} "${options}")
  endif()
  if(failure)
    set(
      finding
      "[cuda-missing]: nvcc ${version} (${nvcc}) cannot compile an empty file:\n${failure}\nRepair that toolkit, or name another with CUDAToolkit_ROOT."
    )
  endif()
  set(${out} "${finding}" PARENT_SCOPE)
endfunction()

# Sets toolkit_nvcc and toolkit_version to the best of <nvcc>..., or cuda_problem to why none will do.
function(_torchext_best_toolkit origin)
  _torchext_load_facts(torch_build torch_root torch_cuda_version)
  set(versions "")
  set(seen "")
  foreach(nvcc IN LISTS ARGN)
    _torchext_nvcc_version(version "${nvcc}")
    if(version)
      list(APPEND versions ${version})
      list(APPEND nvccs_${version} "${nvcc}")
      list(APPEND seen "${version} (${nvcc})")
    endif()
  endforeach()

  string(REGEX MATCH "^[0-9]+" major "${torch_cuda_version}")
  set(needed "torch ${torch_build} (${torch_root}) is built with CUDA ${torch_cuda_version}")
  set(
    fix
    "Install a CUDA ${major} toolkit and pass -DCUDAToolkit_ROOT=<its folder>, or build without CUDA: -DTORCH_EXTENSION_CUDA=OFF"
  )
  set(cuda_problem "")
  _torchext_rank_toolkits(ranked ${torch_cuda_version} ${versions})
  if(NOT versions)
    list(JOIN ARGN ", " tried)
    string(STRIP "${origin} gives no working nvcc ${tried}" missing)
    set(cuda_problem "[cuda-missing]: ${needed}, but ${missing}.\n${fix}")
  elseif(NOT ranked)
    list(JOIN seen ", " seen)
    _torchext_finding(cuda_problem cuda-version "${needed}, but ${origin} gives CUDA ${seen}.\n${fix}")
    if(NOT cuda_problem)
      set(ranked ${versions})
    endif()
  endif()

  foreach(version IN LISTS ranked)
    foreach(nvcc IN LISTS nvccs_${version})
      _torchext_judge_toolkit(finding "${nvcc}" ${version})
      if(NOT finding)
        set(toolkit_nvcc "${nvcc}")
        set(toolkit_version ${version})
        set(cuda_problem "")
        return(PROPAGATE toolkit_nvcc toolkit_version cuda_problem)
      elseif(NOT cuda_problem)
        set(cuda_problem "${finding}")
      endif()
    endforeach()
  endforeach()
  set(toolkit_nvcc "")
  return(PROPAGATE toolkit_nvcc cuda_problem)
endfunction()

# Sets what _torchext_best_toolkit does, and candidates_origin, from the named or installed toolkits.
function(_torchext_search_toolkits)
  _torchext_named_nvcc(candidates)
  if(NOT candidates AND TARGET CUDA::toolkit)
    set(candidates "${CUDAToolkit_NVCC_EXECUTABLE}")
    set(candidates_origin "an earlier find_package(CUDAToolkit)")
  endif()
  if(NOT candidates)
    _torchext_installed_nvccs(candidates)
    set(candidates_origin "a search of PATH, the conda prefix, NVIDIA's wheels and /usr/local/cuda*")
  elseif(EXISTS "${candidates}" AND NOT CMAKE_CUDA_COMPILER_LOADED)
    _torchext_real_nvcc(candidates "${candidates}")
  endif()
  _torchext_best_toolkit("${candidates_origin}" ${candidates})
  return(PROPAGATE toolkit_nvcc toolkit_version cuda_problem candidates_origin)
endfunction()

# Sets <out> to the nvcc to use, or to nothing. What is wrong with the toolkit is stored
# as cuda_problem, for the first target that needs CUDA to report.
function(_torchext_choose_toolkit out)
  set(${out} "" PARENT_SCOPE)
  _torchext_load_facts(torch_cuda_version cuda_wanted toolkit_nvcc cuda_problem)
  if(toolkit_nvcc OR cuda_problem OR NOT torch_cuda_version)
    set(${out} "${toolkit_nvcc}" PARENT_SCOPE)
    return()
  elseif(NOT cuda_wanted)
    _torchext_status("CUDA is left out (TORCH_EXTENSION_CUDA=OFF)")
    return()
  endif()

  # The front end passes torch's own choice, which counts only if it suits.
  if(EXISTS "${_TORCHEXT_PREFERRED_NVCC}")
    set(candidates_origin "torch's CUDA_HOME")
    _torchext_real_nvcc(candidates "${_TORCHEXT_PREFERRED_NVCC}")
    _torchext_best_toolkit("${candidates_origin}" "${candidates}")
  endif()
  if(NOT toolkit_nvcc)
    _torchext_search_toolkits()
  endif()
  if(toolkit_nvcc AND TARGET CUDA::toolkit AND NOT CUDAToolkit_VERSION VERSION_EQUAL toolkit_version)
    string(
      CONCAT cuda_problem
      "[cuda-version]: the compiler is CUDA ${toolkit_version} (${toolkit_nvcc}), but an earlier "
      "find_package(CUDAToolkit) took the libraries of CUDA ${CUDAToolkit_VERSION} (${CUDAToolkit_BIN_DIR}).\n"
      "Remove that call: find_package(TorchExtension) provides the CUDA::* targets."
    )
    set(toolkit_nvcc "")
  endif()

  if(cuda_problem)
    # The environment serves many projects; a variable was meant for this one.
    if(candidates_origin MATCHES "^(CMAKE_CUDA_COMPILER|CUDAToolkit_ROOT|CUDA_HOME)$")
      _torchext_fail("TorchExtension ${cuda_problem}")
    endif()
    string(REGEX REPLACE "\n.*" "" summary "${cuda_problem}")
    _torchext_status("only CPU code can be built ${summary}")
  else()
    _torchext_status("CUDA toolkit ${toolkit_version}: ${toolkit_nvcc} (from ${candidates_origin})")
    _torchext_buildable_architectures(toolkit_architectures "${toolkit_nvcc}")
  endif()
  _torchext_store_facts(toolkit_nvcc toolkit_version toolkit_architectures cuda_problem)
  set(${out} "${toolkit_nvcc}" PARENT_SCOPE)
endfunction()
