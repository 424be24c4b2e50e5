#include "launch.cuh"

extern __device__ int twice(int value);

namespace {
__global__ void store(int* result) { *result = twice(21); }
}  // namespace

extern "C" int run_kernel() { return launch(store); }
