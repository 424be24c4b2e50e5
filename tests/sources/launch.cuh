#pragma once

#include <stdexcept>

// What the kernel stores, or -1 if the launch guard refuses it.
inline int launch(void (*kernel)(int*)) {
  int result = 0;
  int* on_device = nullptr;
  cudaMalloc(&on_device, sizeof result);
  try {
    kernel<<<1, 1>>>(on_device);
    cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  } catch (const std::runtime_error&) {
    result = -1;
  }
  cudaFree(on_device);
  return result;
}
