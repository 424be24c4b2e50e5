#include "launch.cuh"

namespace {
__global__ void store(int* result) { *result = 42; }
}  // namespace

extern "C" int run_kernel() { return launch(store); }
