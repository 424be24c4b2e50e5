#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

namespace {

template <typename T>
__global__ void swirl_kernel(const T* in, T* out, T gain, int64_t count) {
  const int64_t i = blockIdx.x * static_cast<int64_t>(blockDim.x) + threadIdx.x;
  if (i < count) {
    out[i] = sin(in[i] * gain) + 1000;
  }
}

torch::Tensor swirl(const torch::Tensor& input, double gain) {
  const torch::Tensor values = input.contiguous();
  torch::Tensor result = torch::empty(values.sizes(), values.options());
  const int64_t count = values.numel();
  AT_DISPATCH_FLOATING_TYPES(values.scalar_type(), "swirl", [&] {
    swirl_kernel<scalar_t><<<(count + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(
        values.data_ptr<scalar_t>(), result.data_ptr<scalar_t>(), gain, count);
  });
  return result;
}

}  // namespace

TORCH_LIBRARY_IMPL(bench, CUDA, m) { m.impl("swirl", &swirl); }
