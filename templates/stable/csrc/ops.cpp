// Registers swiglu(gate, up) = silu(gate) * up, through torch's stable ABI alone.
// Its gradient and fake kernel are in __init__.py.

#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>
#include <torch/headeronly/util/Exception.h>

#include "swiglu.h"

namespace {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;

template <typename T>
void run(const Tensor& gate, const Tensor& up, const Tensor& result) {
  const Swiglu<T> work{gate.const_data_ptr<T>(), up.const_data_ptr<T>(),
                       result.mutable_data_ptr<T>(), result.numel()};
#ifdef WITH_CUDA
  if (result.is_cuda()) {
    const torch::stable::accelerator::DeviceGuard on_device(result.get_device_index());
    void* stream = nullptr;
    TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(result.get_device_index(), &stream));
    const cudaError_t status = launch(work, static_cast<cudaStream_t>(stream));
    STD_TORCH_CHECK(status == cudaSuccess, "swiglu: ", cudaGetErrorString(status));
    return;
  }
#endif
  torch::stable::parallel_for(0, work.count, kGrainSize, work);
}

Tensor swiglu(const Tensor& gate, const Tensor& up) {
  STD_TORCH_CHECK(gate.sizes().equals(up.sizes()), "swiglu: the shapes differ");
  STD_TORCH_CHECK(gate.scalar_type() == up.scalar_type(), "swiglu: the dtypes differ");
  STD_TORCH_CHECK(gate.device() == up.device(), "swiglu: the devices differ");
  const bool is_float = gate.scalar_type() == ScalarType::Float;
  STD_TORCH_CHECK(is_float || gate.scalar_type() == ScalarType::Double,
                  "swiglu: not implemented for this dtype");
  Tensor result = torch::stable::new_empty(gate, gate.sizes());
  (is_float ? run<float> : run<double>)(torch::stable::contiguous(gate),
                                        torch::stable::contiguous(up), result);
  return result;
}

}  // namespace

STABLE_TORCH_LIBRARY(myproject, m) { m.def("swiglu(Tensor gate, Tensor up) -> Tensor"); }
STABLE_TORCH_LIBRARY_IMPL(myproject, CPU, m) { m.impl("swiglu", TORCH_BOX(&swiglu)); }
#ifdef WITH_CUDA
STABLE_TORCH_LIBRARY_IMPL(myproject, CUDA, m) { m.impl("swiglu", TORCH_BOX(&swiglu)); }
#endif
