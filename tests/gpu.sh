#!/usr/bin/env bash
# Runs every GPU path, offline. Needs a GPU, nvcc, CMake 4.4, Ninja, nlohmann/json, and a python3
# with a CUDA torch and pytest. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
export TORCH_EXTENSION_REQUIRE_GPU=1 PYTHONUNBUFFERED=1
TORCHEXT_TEST_PYTHON=$(python3 -c 'import sys; print(sys.executable)')
export TORCHEXT_TEST_PYTHON

parallel=()
if python3 -c 'import xdist' 2>/dev/null; then
  parallel=(--numprocesses auto --maxprocesses 6)
fi
exec python3 -m pytest --verbose "${parallel[@]}" tests/gpu "$@"
