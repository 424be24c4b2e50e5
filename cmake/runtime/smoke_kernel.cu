// The kernel that the test <name>.cuda runs. It is built into the extension, so that it has
// the same flags, architectures and CUDA runtime as the extension's own kernels.

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>

namespace {

constexpr int kPassed = 0;
constexpr int kFailed = 1;
constexpr int kSkipped = 77;
constexpr int kThreads = 64;

__global__ void torchext_write_squares(int* squares) {
  const int index = static_cast<int>(threadIdx.x);
  squares[index] = index * index + 1;
}

cudaError_t run_kernel(int* squares) {
  int* on_device = nullptr;
  cudaError_t error = cudaMalloc(&on_device, kThreads * sizeof(int));
  if (error == cudaSuccess) {
    torchext_write_squares<<<1, kThreads>>>(on_device);
    error = cudaGetLastError();
  }
  if (error == cudaSuccess) {
    error = cudaMemcpy(squares, on_device, kThreads * sizeof(int), cudaMemcpyDeviceToHost);
  }
  cudaFree(on_device);
  return error;
}

int without_gpu(cudaError_t reason) {
  const char* setting = std::getenv("TORCH_EXTENSION_REQUIRE_GPU");
  const bool required = setting != nullptr && *setting != '\0' && std::strcmp(setting, "0") != 0;
  std::fprintf(stderr, "%s: there is no GPU (%s).\n",
               required ? "TORCH_EXTENSION_REQUIRE_GPU is set" : "Skipped",
               cudaGetErrorName(reason));
  return required ? kFailed : kSkipped;
}

}  // namespace

// Returns the test's exit status, and stores the GPU's capability: 90 for 9.0.
extern "C" __attribute__((visibility("default"))) int torchext_cuda_smoke_test(int* capability);

int torchext_cuda_smoke_test(int* capability) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  cudaDeviceProp gpu{};
  cudaError_t error = cudaGetDeviceProperties(&gpu, 0);
  // A driver that is there but too old is a failure, not a reason to skip.
  if (driver == 0 || error == cudaErrorNoDevice || error == cudaErrorStubLibrary) {
    return without_gpu(error);
  }
  if (error != cudaSuccess) {
    std::fprintf(stderr,
                 "[cuda-version]: CUDA %d.%d does not start on a driver for CUDA %d.%d: %s.\n",
                 CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, driver / 1000,
                 driver % 1000 / 10, cudaGetErrorString(error));
    return kFailed;
  }
  *capability = gpu.major * 10 + gpu.minor;

  int squares[kThreads] = {};
  try {
    error = run_kernel(squares);
  } catch (const std::exception& from_launch_guard) {
    std::fprintf(stderr, "%s\n", from_launch_guard.what());
    return kFailed;
  }
  if (error != cudaSuccess) {
    std::fprintf(stderr, "The smoke kernel failed on %s: %s.\n", gpu.name,
                 cudaGetErrorString(error));
    return kFailed;
  }
  for (int index = 0; index < kThreads; ++index) {
    if (squares[index] != index * index + 1) {
      std::fprintf(stderr, "The smoke kernel wrote %d for %d.\n", squares[index],
                   index * index + 1);
      return kFailed;
    }
  }
  std::fprintf(stderr, "The smoke kernel ran on %s (%d.%d).\n", gpu.name, gpu.major, gpu.minor);
  return kPassed;
}
