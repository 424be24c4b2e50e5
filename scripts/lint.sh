#!/usr/bin/env bash
# Runs the linters on every file. With --fix, reformats instead.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
need_test_tools
need_package clang-tidy-22 has clang-tidy-22
need_package shellcheck has shellcheck
# Pinned, because formatters change their minds between releases.
need_venv linters gersemi==0.29.2 mypy==2.5.0 ruff==0.17.8 clang-format==23.1.8 \
  'cuda-toolkit[crt,cudart]==13.0.2'
PATH=$TORCHEXT_ENVS/linters/bin:$PATH

# each PATTERN... -- COMMAND...: runs the command on the files that git knows or would add.
each() {
  local patterns=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  git ls-files -z --cached --others --exclude-standard "${patterns[@]}" | xargs -0 "${@:2}"
}
c_family=('*.c' '*.cpp' '*.h' '*.cu' '*.cuh')
cmake_files=('*.cmake' '*CMakeLists.txt')

if [[ ${1:-} == --fix ]]; then
  each "${c_family[@]}" -- clang-format -i
  each "${cmake_files[@]}" -- gersemi --in-place
  ruff format --quiet
  exec ruff check --fix
fi

say "layers, clang-format, gersemi, ruff, mypy, shellcheck"
python scripts/check_layers.py .
each "${c_family[@]}" -- clang-format --dry-run --Werror
each "${cmake_files[@]}" -- gersemi --check
ruff format --check
ruff check
mypy
each '*.sh' .ci/run -- shellcheck --external-sources

say "clang-tidy"
need_torch
cuda_headers=("$TORCHEXT_ENVS"/linters/lib/*/site-packages/nvidia/cu13/include)
cmake -S tests/lint -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 \
  "-DCMAKE_CXX_FLAGS=--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")" \
  "-DTorchExtension_DIR=$root/cmake" "-DPython_EXECUTABLE=$torch_python" -DTORCH_EXTENSION_CUDA=OFF \
  "-DCUDA_HEADERS=${cuda_headers[0]}"
# The analyser's default depth doubles the time.
each '*.cpp' -- -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p build/lint \
  --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=40000}
