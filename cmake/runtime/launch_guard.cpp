// Raises an error in the call that launches a kernel with no code for this GPU. Unguarded, such a
// launch leaves its output untouched, and the error surfaces in some later, unrelated call.
//
// The linker's --wrap sends this library's launches here. One that succeeds costs a comparison.
//
// CUB asks about its kernels before it launches them, and gives up with no launch if that fails. So
// those questions are guarded too, but for CUB's kernels alone: other code may ask in order to
// choose a fallback.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "shared/patterns.h"

namespace {

[[noreturn]] __attribute__((cold, noinline)) void refuse(cudaError_t error) {
  int device = 0;
  cudaDeviceProp gpu{};
  cudaGetDevice(&device);
  cudaGetDeviceProperties(&gpu, device);
  cudaGetLastError();  // clears it, so that torch's next call is not blamed
  const std::string capability = std::to_string(gpu.major) + "." + std::to_string(gpu.minor);
  throw std::runtime_error(
      std::string(TORCHEXT_NAME " [gpu-arch]: this kernel has no code that runs on ") + gpu.name +
      " (" + capability + "): " + cudaGetErrorString(error) +
      ". The library is built for " TORCHEXT_ARCHITECTURES ".\nRebuild it with " + capability +
      " in TORCH_CUDA_ARCH_LIST, and in any CUDA_ARCHITECTURES of the kernel's own.");
}

// The runtime found no machine code for this GPU, and could not compile PTX for it either.
bool must_refuse(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilationDisabled:
      return !shared::is_allowed(std::getenv("TORCH_EXTENSION_ALLOW"), "gpu-arch");
    default:
      return false;
  }
}

cudaError_t checked(cudaError_t error) {
  if (must_refuse(error)) {
    refuse(error);
  }
  return error;
}

struct Kernel {
  const void* address;
  const char* name;  // mangled
};

// Filled while the library's constructors run.
std::vector<Kernel>& cub_kernels() {
  static std::vector<Kernel> kernels;
  return kernels;
}

const char* name_if_cubs(const void* kernel) {
  const auto& kernels = cub_kernels();
  const auto found = std::find_if(kernels.begin(), kernels.end(),
                                  [kernel](const Kernel& one) { return one.address == kernel; });
  return found == kernels.end() ? nullptr : found->name;
}

cudaError_t checked_if_cubs(cudaError_t error, const void* kernel) {
  return must_refuse(error) && name_if_cubs(kernel) != nullptr ? checked(error) : error;
}

cudaError_t checked_attributes(cudaError_t error, cudaFuncAttributes* attributes,
                               const void* kernel) {
  const char* name = must_refuse(error) ? name_if_cubs(kernel) : nullptr;
  if (name == nullptr || std::strstr(name, "EmptyKernel") == nullptr) {
    return checked_if_cubs(error, kernel);
  }
  // CUB holds a spin lock around this question, and an exception would leave it held. So it gets
  // the answer for the library's first architecture, and goes on to a call that can raise.
  cudaGetLastError();
  *attributes = {};
  attributes->ptxVersion = std::atoi(std::strchr(TORCHEXT_ARCHITECTURES, '_') + 1);
  return cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker fixes the names.
#define TORCHEXT_REPLACE(Result, name, parameters)                                        \
  extern "C" __attribute__((visibility("default"))) Result __real_##name parameters;      \
  extern "C" __attribute__((visibility("hidden"), used)) Result __wrap_##name parameters; \
  Result __wrap_##name parameters

#define TORCHEXT_WRAP(name, parameters, arguments) \
  TORCHEXT_REPLACE(cudaError_t, name, parameters) { return checked(__real_##name arguments); }

// Each launch function has a twin for per-thread default streams.
#define TORCHEXT_GUARD(name, parameters, arguments) \
  TORCHEXT_WRAP(name, parameters, arguments)        \
  TORCHEXT_WRAP(name##_ptsz, parameters, arguments)

#define TORCHEXT_GUARD_GRID_LAUNCH(name)                                                         \
  TORCHEXT_GUARD(name,                                                                           \
                 (const void* kernel, dim3 grid, dim3 block, void** values, size_t shared_bytes, \
                  cudaStream_t stream),                                                          \
                 (kernel, grid, block, values, shared_bytes, stream))

// With per-thread streams the header renames these, which would wrap the twin twice.
#undef cudaLaunchKernel
#undef cudaLaunchCooperativeKernel
#undef cudaLaunchKernelExC

// LaunchGuard.cmake lists the same names.
TORCHEXT_GUARD_GRID_LAUNCH(cudaLaunchKernel)
TORCHEXT_GUARD_GRID_LAUNCH(cudaLaunchCooperativeKernel)
TORCHEXT_GUARD(cudaLaunchKernelExC,
               (const cudaLaunchConfig_t* configuration, const void* kernel, void** values),
               (configuration, kernel, values))
#if CUDART_VERSION >= 13000
TORCHEXT_GUARD_GRID_LAUNCH(__cudaLaunchKernel)
#endif

TORCHEXT_REPLACE(void, __cudaRegisterFunction,
                 (void** module, const char* kernel, char* device_function, const char* name,
                  int thread_limit, uint3* thread, uint3* block, dim3* block_size, dim3* grid_size,
                  int* warp_size)) {
  // In the namespace cub, whatever namespace a project has wrapped that in.
  if (std::strstr(name, "3cub") != nullptr) {
    cub_kernels().push_back({kernel, name});
  }
  __real___cudaRegisterFunction(module, kernel, device_function, name, thread_limit, thread, block,
                                block_size, grid_size, warp_size);
}

TORCHEXT_REPLACE(cudaError_t, cudaFuncGetAttributes,
                 (cudaFuncAttributes * attributes, const void* kernel)) {
  return checked_attributes(__real_cudaFuncGetAttributes(attributes, kernel), attributes, kernel);
}

TORCHEXT_REPLACE(cudaError_t, cudaOccupancyMaxActiveBlocksPerMultiprocessor,
                 (int* blocks, const void* kernel, int threads, size_t shared_bytes)) {
  return checked_if_cubs(
      __real_cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes),
      kernel);
}

TORCHEXT_REPLACE(cudaError_t, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                 (int* blocks, const void* kernel, int threads, size_t shared_bytes,
                  unsigned flags)) {
  return checked_if_cubs(__real_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
                             blocks, kernel, threads, shared_bytes, flags),
                         kernel);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
