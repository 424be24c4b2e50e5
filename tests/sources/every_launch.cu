// Launches a kernel in each way that the runtime offers, and checks for no error.
#include "attempt.cuh"

namespace {

__global__ void nothing() {}

}  // namespace

extern "C" void launch_every_way() {
  cudaLaunchConfig_t configuration{};
  configuration.gridDim = configuration.blockDim = dim3(1);
  attempt("chevrons", [] { nothing<<<1, 1>>>(); });
  attempt("plain", [] { cudaLaunchKernel(reinterpret_cast<void*>(nothing), 1, 1, nullptr); });
  attempt("cooperative",
          [] { cudaLaunchCooperativeKernel(reinterpret_cast<void*>(nothing), 1, 1, nullptr); });
  attempt("extended", [&] { cudaLaunchKernelEx(&configuration, nothing); });
}
