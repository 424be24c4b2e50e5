# shellcheck shell=bash
# Set-up shared by the other scripts. Each function installs only what is missing, and says so.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export TORCHEXT_ENVS=${TORCHEXT_ENVS:-${XDG_CACHE_HOME:-$HOME/.cache}/torchextension/envs}

say() { printf '==> %s\n' "$*" >&2; }

has() { command -v "$1" >/dev/null; }

# need_package DEBIAN_PACKAGE COMMAND...: installs the package unless the command succeeds.
need_package() {
  local package=$1 elevate=()
  shift
  "$@" >/dev/null 2>&1 && return
  if ! has apt-get; then
    say "Install your system's equivalent of the Debian package $package, then run this again."
    exit 1
  fi
  say "Installing $package with apt-get"
  [[ $EUID == 0 ]] || elevate=(sudo)
  [[ ${apt_is_updated:-} ]] || "${elevate[@]}" apt-get update -qq >&2
  apt_is_updated=1
  "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$package" >/dev/null
}

# need_venv NAME REQUIREMENT...: a virtual environment in $TORCHEXT_ENVS that holds those.
need_venv() {
  local env=$TORCHEXT_ENVS/$1
  shift
  grep -qxFe "$*" "$env/installed" 2>/dev/null && return
  say "Installing $* into $env"
  need_package python3-venv python3 -c 'import ensurepip'
  [[ -x $env/bin/pip ]] || python3 -m venv "$env"
  "$env/bin/pip" install --quiet --no-compile "$@" >&2
  echo "$*" >>"$env/installed"
}

# need_conda_env NAME SPEC...: the same from conda-forge.
need_conda_env() {
  local env=$TORCHEXT_ENVS/$1 conda action=create
  shift
  grep -qxFe "$*" "$env/installed" 2>/dev/null && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    say "Install micromamba, mamba or conda, then run this again."
    exit 1
  }
  say "Installing $* into $env"
  [[ -d $env/conda-meta ]] && action=install
  "$conda" "$action" --quiet --yes --prefix "$env" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >>"$env/installed"
}

has_new_cmake() {
  [[ $(printf '4.4\n%s\n' "$(cmake --version | awk '{print $3; exit}')" | sort -V | head -n 1) == 4.4 ]]
}

has_header() { echo "#include <$1>" | "${CXX:-c++}" -E -x c++ -; }

has_fuzzer() { compgen -G "$(clang++-22 -print-resource-dir)/lib/*/libclang_rt.fuzzer*"; }

need_build_tools() {
  need_package g++ has "${CXX:-c++}"
  need_package python3 has python3
  need_package nlohmann-json3-dev has_header nlohmann/json_fwd.hpp
  if ! has cmake || ! has_new_cmake || ! has ninja; then
    need_venv build-tools cmake ninja
    PATH=$PATH:$TORCHEXT_ENVS/build-tools/bin
    has_new_cmake || PATH=$TORCHEXT_ENVS/build-tools/bin:$PATH
  fi
}

# Sets torch_python to the active interpreter if it has torch, else to one with the newest wheel.
need_torch() {
  local check='import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch").origin)'
  for torch_python in python python3; do
    if "$torch_python" -c "$check" 2>/dev/null; then
      torch_python=$("$torch_python" -c 'import sys; print(sys.executable)')
      say "Using the torch of $torch_python"
      return
    fi
  done
  say "The active Python has no torch: using the newest wheel (several GB, fetched once)"
  need_venv pip-newest torch numpy
  torch_python=$TORCHEXT_ENVS/pip-newest/bin/python
}

# Sets pytest to the command that runs the tests.
need_test_tools() {
  need_build_tools
  need_package make has make
  need_package git has git
  need_package procps has pgrep
  need_package clang has clang++
  need_package clang-22 has clang++-22
  need_package libclang-rt-22-dev has_fuzzer
  need_package gdb has gdb
  need_package patchelf has patchelf
  need_package libgtest-dev has_header gtest/gtest.h
  need_package clangd has clangd
  need_package ccache has ccache
  need_package sccache has sccache
  need_package distcc has distccd
  need_venv tools pytest pytest-xdist pyelftools cmake nvidia-cuda-cuobjdump
  need_venv tools 'pip>=25' uv auditwheel patchelf
  need_venv cmake-4.4 'cmake==4.4.0'
  # shellcheck disable=SC2034 # for the scripts that source this file
  pytest=("$TORCHEXT_ENVS/tools/bin/python" -m pytest --numprocesses auto --maxprocesses 8 --dist loadfile)
  cd "$root" || exit
}
