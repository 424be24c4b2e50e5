// The CUDA kernel of myops::muladd.

#include <ATen/Dispatch.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include "muladd.h"

namespace myops {
namespace {

constexpr int64_t kBlockSize = 256;

template <typename T>
__global__ void muladd_kernel(const T* a, const T* b, T c, T* result, int64_t count) {
  const int64_t i = blockIdx.x * kBlockSize + threadIdx.x;
  if (i < count) {
    result[i] = a[i] * b[i] + c;
  }
}

at::Tensor muladd_cuda(const at::Tensor& a, const at::Tensor& b, double c) {
  check_operands(a, b);
  const c10::cuda::CUDAGuard on_device(a.device());
  at::Tensor result = at::empty_like(a, at::MemoryFormat::Contiguous);
  const int64_t count = result.numel();
  if (count == 0) {
    return result;
  }
  const at::Tensor left = a.contiguous();
  const at::Tensor right = b.contiguous();
  const auto blocks = static_cast<unsigned>((count + kBlockSize - 1) / kBlockSize);
  AT_DISPATCH_FLOATING_TYPES(a.scalar_type(), "muladd", [&] {
    muladd_kernel<<<blocks, kBlockSize, 0, c10::cuda::getCurrentCUDAStream()>>>(
        left.const_data_ptr<scalar_t>(), right.const_data_ptr<scalar_t>(), static_cast<scalar_t>(c),
        result.mutable_data_ptr<scalar_t>(), count);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return result;
}

}  // namespace

TORCH_LIBRARY_IMPL(myops, CUDA, m) { m.impl("muladd", &muladd_cuda); }

}  // namespace myops
