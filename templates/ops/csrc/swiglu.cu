#include "swiglu.h"

namespace {

constexpr int64_t kBlockSize = 256;

template <typename T>
__global__ void swiglu_kernel(Swiglu<T> work) {
  const int64_t i = blockIdx.x * kBlockSize + threadIdx.x;
  if (i < work.count) {
    work.compute(i);
  }
}

template <typename T>
cudaError_t launch_kernel(const Swiglu<T>& work, cudaStream_t stream) {
  if (work.count == 0) {
    return cudaSuccess;
  }
  const auto blocks = static_cast<unsigned>((work.count + kBlockSize - 1) / kBlockSize);
  swiglu_kernel<<<blocks, kBlockSize, 0, stream>>>(work);
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch(const Swiglu<float>& work, cudaStream_t stream) {
  return launch_kernel(work, stream);
}

cudaError_t launch(const Swiglu<double>& work, cudaStream_t stream) {
  return launch_kernel(work, stream);
}
