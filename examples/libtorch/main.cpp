// Calls myops::muladd from C++, with no Python. Linking the extension registers the op.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/arange.h>
#include <torch/cuda.h>

#include <cstdlib>
#include <iostream>

namespace {

bool gives_right_values(const c10::OperatorHandle& op, at::Device device) {
  const auto muladd = op.typed<at::Tensor(const at::Tensor&, const at::Tensor&, double)>();
  const at::Tensor a = at::arange(4, at::TensorOptions(device).dtype(at::kFloat));
  const at::Tensor result = muladd.call(a, a, 1.0);
  std::cout << "muladd on " << device << " sums to " << result.sum().item<float>() << '\n';
  return result.equal(a.mul(a).add(1));
}

}  // namespace

int main() {
  const auto op = c10::Dispatcher::singleton().findSchemaOrThrow("myops::muladd", "");
  bool right = gives_right_values(op, at::kCPU);
  if (op.hasKernelForDispatchKey(c10::DispatchKey::CUDA) && torch::cuda::is_available()) {
    right = gives_right_values(op, at::kCUDA) && right;
  }
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
