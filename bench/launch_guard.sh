#!/usr/bin/env bash
# Times kernel launches with and without the launch guard, interleaved. Needs nvcc and a GPU.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

compile=(nvcc -O3 -arch=native launches.cu)
wraps=()
for name in cudaLaunchKernel cudaLaunchCooperativeKernel cudaLaunchKernelExC __cudaLaunchKernel; do
  wraps+=("-Xlinker=--wrap=$name,--wrap=${name}_ptsz")
done
"${compile[@]}" -o "$scratch/plain"
"${compile[@]}" ../cmake/runtime/launch_guard.cpp "${wraps[@]}" -DTORCHEXT_NAME='"bench"' \
  -DTORCHEXT_ARCHITECTURES='"native"' -o "$scratch/guarded"
for _ in 1 2 3; do
  echo "ns a launch: plain $("$scratch/plain"), guarded $("$scratch/guarded")"
done
