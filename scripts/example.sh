#!/usr/bin/env bash
# Builds examples/ops and runs its tests. Arguments go to CMake.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
need_build_tools
need_torch
if ! "$torch_python" -c 'import numpy' 2>/dev/null; then
  say "torch.library.opcheck needs numpy, which this Python lacks: that one check is left out"
fi

build=$root/build/example
mkdir -p "$build"
configure() {
  cmake -S "$root/examples/ops" -B "$build" -G Ninja "-DTorchExtension_DIR=$root/cmake" \
    "-DPython_EXECUTABLE=$torch_python" "$@" >"$build/configure.log" 2>&1
}
show_log_and_fail() {
  cat "$build/configure.log"
  exit 1
}

left_out=()
if ! configure -UTORCH_EXTENSION_CUDA "$@"; then
  grep 'only CPU code can be built' "$build/configure.log" || show_log_and_fail
  configure "$@" -DTORCH_EXTENSION_CUDA=OFF || show_log_and_fail
  left_out+=("the CUDA kernel, because no CUDA toolkit suits this torch")
elif grep -q 'CUDA code is left out' "$build/configure.log"; then
  left_out+=("the CUDA kernel, because this is a CPU build")
fi

cat "$build/configure.log"
cmake --build "$build"
ctest --test-dir "$build" --output-on-failure --no-tests=error --output-log "$build/test.log"
if grep -q 'myops.cuda (Skipped)' "$build/test.log"; then
  left_out+=("running the CUDA kernel, because there is no GPU")
fi
say "Built $build/libmyops.so. Left out: ${left_out[*]:-nothing}."
