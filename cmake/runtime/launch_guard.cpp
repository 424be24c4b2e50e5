// Raises an error in the call that launches a kernel with no code for this GPU. Unguarded, such a
// launch leaves its output untouched, and the error surfaces in some later, unrelated call.
//
// The linker's --wrap sends this library's launches here. One that succeeds costs a comparison.

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

namespace {

bool is_allowed() {
  const char* setting = std::getenv("TORCH_EXTENSION_ALLOW");
  return setting != nullptr && strcasestr(setting, "gpu-arch") != nullptr;
}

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

cudaError_t checked(cudaError_t error) {
  if ((error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion) &&
      !is_allowed()) {
    refuse(error);
  }
  return error;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker fixes the names.
#define TORCHEXT_WRAP(name, parameters, arguments)                                             \
  extern "C" __attribute__((visibility("default"))) cudaError_t __real_##name parameters;      \
  extern "C" __attribute__((visibility("hidden"), used)) cudaError_t __wrap_##name parameters; \
  cudaError_t __wrap_##name parameters { return checked(__real_##name arguments); }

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
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
