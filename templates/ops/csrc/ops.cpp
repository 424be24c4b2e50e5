// Registers swiglu(gate, up) = silu(gate) * up. Its gradient and fake kernel are in __init__.py.

#include <ATen/Dispatch.h>
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

#ifdef WITH_CUDA
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#endif

#include "swiglu.h"

namespace {

template <typename T>
void run(const at::Tensor& gate, const at::Tensor& up, const at::Tensor& result) {
  const Swiglu<T> work{gate.const_data_ptr<T>(), up.const_data_ptr<T>(),
                       result.mutable_data_ptr<T>(), result.numel()};
#ifdef WITH_CUDA
  if (result.is_cuda()) {
    const c10::cuda::CUDAGuard on_device(result.device());
    C10_CUDA_CHECK(launch(work, c10::cuda::getCurrentCUDAStream()));
    return;
  }
#endif
  at::parallel_for(0, work.count, kGrainSize, work);
}

at::Tensor swiglu(const at::Tensor& gate, const at::Tensor& up) {
  TORCH_CHECK(gate.sizes() == up.sizes(), "swiglu: the shapes differ");
  TORCH_CHECK(gate.scalar_type() == up.scalar_type(), "swiglu: the dtypes differ");
  TORCH_CHECK(gate.device() == up.device(), "swiglu: the devices differ");
  at::Tensor result = at::empty_like(gate, at::MemoryFormat::Contiguous);
  AT_DISPATCH_FLOATING_TYPES(gate.scalar_type(), "swiglu",
                             [&] { run<scalar_t>(gate.contiguous(), up.contiguous(), result); });
  return result;
}

}  // namespace

TORCH_LIBRARY(myproject, m) { m.def("swiglu(Tensor gate, Tensor up) -> Tensor"); }
TORCH_LIBRARY_IMPL(myproject, CPU, m) { m.impl("swiglu", &swiglu); }
#ifdef WITH_CUDA
TORCH_LIBRARY_IMPL(myproject, CUDA, m) { m.impl("swiglu", &swiglu); }
#endif
