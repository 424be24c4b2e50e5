// Calls CUB as much real code does, with no look at what it returns.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "attempt.cuh"

namespace {

__global__ void own_kernel() {}

}  // namespace

extern "C" void launch_every_way() {
  // No kernel runs, so host memory will do.
  static int values[1 << 20];
  size_t bytes = sizeof values;
  // Twice, since CUB remembers its first question, and holds a lock while it asks.
  for (const char* way : {"scan", "second scan"}) {
    attempt(way, [&] { cub::DeviceScan::InclusiveSum(values, bytes, values, values, 100); });
  }
  attempt("reduce", [&] { cub::DeviceReduce::Sum(values, bytes, values, values, 1 << 20); });
  cudaFuncAttributes attributes;
  attempt("own question", [&] { cudaFuncGetAttributes(&attributes, own_kernel); });
}
