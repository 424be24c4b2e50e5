#include "launch.cuh"

namespace {
__global__ void store(int* result) { *result = 43; }
}  // namespace

extern "C" int run_special_kernel() { return launch(store); }
