# Asks one nvcc for its version, and whether it works with the host compiler.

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

# The host compiler that <nvcc> takes if none is named: gcc, unless its environment or a script
# around it says otherwise.
function(_torchext_nvccs_own_host out nvcc)
  execute_process(
    COMMAND "${nvcc}" --dryrun -E -x cu /dev/null
    OUTPUT_QUIET
    ERROR_VARIABLE steps
  )
  string(REGEX MATCH "\n#\\$ ((\"[^\"\n]*\"|[^ \"\n])+) [^\n]*-E " unused "${steps}")
  string(REPLACE "\"" "" name "${CMAKE_MATCH_1}")
  get_filename_component(host "${name}" PROGRAM)
  set(${out} "${host}" PARENT_SCOPE)
endfunction()

# The host compiler to try first. Sets <out>_is_named to whether the user chose it.
function(_torchext_first_host_compiler out nvcc)
  _torchext_setting(host CUDAHOSTCXX)
  set(is_named TRUE)
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host "${CMAKE_CUDA_HOST_COMPILER}")
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    set(host "") # nvcc's own choice
  elseif(NOT host)
    set(is_named FALSE)
    _torchext_cxx_compiler(host)
    if(DEFINED ENV{TORCHEXT_INTERFACE}) # as with torch's builder
      _torchext_nvccs_own_host(host "${nvcc}")
    endif()
  endif()
  set(${out} "${host}" PARENT_SCOPE)
  set(${out}_is_named ${is_named} PARENT_SCOPE)
endfunction()

# nvcc's own choice, then each g++ on PATH, those with the highest number first.
function(_torchext_installed_host_compilers out nvcc)
  _torchext_nvccs_own_host(own "${nvcc}")
  string(REPLACE ":" ";" folders "$ENV{PATH}")
  set(names "")
  foreach(folder IN LISTS folders)
    _torchext_glob(found "${folder}" "g++*")
    list(FILTER found INCLUDE REGEX "/g\\+\\+(-[0-9]+)?$")
    list(TRANSFORM found REPLACE "^.*/([^/]*)$" "\\1 \\0")
    list(APPEND names ${found})
  endforeach()
  list(SORT names COMPARE NATURAL ORDER DESCENDING)
  list(TRANSFORM names REPLACE "^[^ ]* " "")
  set(${out} ${own} ${names} PARENT_SCOPE)
endfunction()

# Has <nvcc> build an empty program, and sets <out> to its errors; to nothing if it succeeds.
# enable_language does the same, but a failure there would stop a project that needs no CUDA.
function(_torchext_try_nvcc out nvcc version options)
  set(${out} "" PARENT_SCOPE)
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
# of host compilers, so preprocessing an empty file tests that. <fix> says how to get another toolkit.
function(
  _torchext_judge_toolkit
  out
  nvcc
  version
  host
  fix
)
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
    _torchext_advise_setting(how "<a compiler in that range>" CMAKE_CUDA_HOST_COMPILER CUDAHOSTCXX CC)
    string(REGEX MATCH "torchext[^\n]*" command "${fix}")
    _torchext_finding(
      finding
      host-compiler
      "nvcc ${version} (${nvcc}) refuses the host compiler ${host}, version ${host_version}: ${complaint}\n"
      "Use ${how}, or get a toolkit with a compiler of its own: ${command}"
    )
  elseif(NOT status EQUAL 0)
    set(failure "${errors}exit status ${status}")
  endif()
  set(is_known_to_work FALSE)
  if(CMAKE_CUDA_COMPILER_LOADED OR _TORCHEXT_ENABLED_TOOLKIT STREQUAL "${nvcc}|${version}|${host}")
    set(is_known_to_work TRUE)
  endif()
  if(NOT finding AND NOT failure AND NOT is_known_to_work)
    _torchext_try_nvcc(failure "${nvcc}" ${version} "${options}")
  endif()
  if(failure)
    set(finding "[cuda-missing]: nvcc ${version} (${nvcc}) cannot compile an empty file:\n${failure}\n${fix}")
  endif()
  set(${out} "${finding}" PARENT_SCOPE)
endfunction()

# Sets <out> to the host compiler for <nvcc>, or <out>_problem to a finding. nvcc refuses a compiler
# that is newer than itself. Another that is installed may do then, unless the user named the first.
# A toolkit from conda-forge may have one of its own.
function(_torchext_choose_host_compiler out nvcc version fix)
  _torchext_first_host_compiler(first "${nvcc}")
  _torchext_judge_toolkit(problem "${nvcc}" ${version} "${first}" "${fix}")
  set(${out} "${first}" PARENT_SCOPE)
  set(${out}_problem "${problem}" PARENT_SCOPE)
  if(NOT problem OR CMAKE_CUDA_COMPILER_LOADED)
    return()
  endif()

  cmake_path(GET nvcc PARENT_PATH folder)
  _torchext_glob(others "${folder}" "*-conda-linux-gnu-g++")
  if(NOT first_is_named AND problem MATCHES "^\\[host-compiler")
    _torchext_installed_host_compilers(installed "${nvcc}")
    list(APPEND others ${installed})
  endif()
  list(REMOVE_DUPLICATES others)
  list(REMOVE_ITEM others "${first}")
  foreach(other IN LISTS others)
    _torchext_judge_toolkit(problem "${nvcc}" ${version} "${other}" "${fix}")
    if(NOT problem)
      _torchext_status("nvcc ${version} does not work with ${first}: its host compiler is ${other}")
      set(${out} "${other}" PARENT_SCOPE)
      set(${out}_problem "" PARENT_SCOPE)
      return()
    elseif(NOT problem MATCHES "^\\[host-compiler")
      set(${out}_problem "${problem}" PARENT_SCOPE) # The toolkit itself is at fault.
    endif()
  endforeach()
endfunction()
