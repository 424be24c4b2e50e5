#!/usr/bin/env bash
# Runs the tests. With --fast, only those that need neither torch nor nvcc. With --all, also the
# slow variants of other tests. Further arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
need_test_tools

if [[ ${1:-} == --all ]]; then
  shift
else
  pytest+=(-m "not wide")
fi
if [[ ${1:-} == --fast ]]; then
  exec "${pytest[@]}" tests/fast "${@:2}"
fi
need_torch
TORCHEXT_TEST_PYTHON=$torch_python exec "${pytest[@]}" tests/slow tests/fast "$@"
