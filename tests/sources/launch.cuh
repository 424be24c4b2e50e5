#pragma once

// What the kernel stores, or -1 if it did not run.
inline int launch(void (*kernel)(int*)) {
  int result = -1;
  int* on_device = nullptr;
  cudaMalloc(&on_device, sizeof result);
  kernel<<<1, 1>>>(on_device);
  if (cudaGetLastError() == cudaSuccess) {
    cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  }
  cudaFree(on_device);
  return result;
}
