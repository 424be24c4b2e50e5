// Calls myproject::swiglu with no Python, and fails if the result differs from plain torch's.

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/allclose.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/silu.h>
#include <torch/cuda.h>

#include <cstdlib>
#include <iostream>

namespace {

bool matches_torch(const c10::OperatorHandle& op, at::Device device) {
  const at::Tensor gate = at::randn({4, 5}, device);
  const at::Tensor up = at::randn({4, 5}, device);
  const at::Tensor result =
      op.typed<at::Tensor(const at::Tensor&, const at::Tensor&)>().call(gate, up);
  const bool matches = at::allclose(result, at::silu(gate).mul(up), /*rtol=*/1e-4, /*atol=*/1e-6);
  std::cout << "swiglu on " << device << (matches ? " matches" : " differs from") << " torch\n";
  return matches;
}

}  // namespace

int main() {
  const auto op = c10::Dispatcher::singleton().findSchemaOrThrow("myproject::swiglu", "");
  const bool uses_gpu =
      op.hasKernelForDispatchKey(c10::DispatchKey::CUDA) && torch::cuda::is_available();
  return matches_torch(op, at::kCPU) && (!uses_gpu || matches_torch(op, at::kCUDA)) ? EXIT_SUCCESS
                                                                                    : EXIT_FAILURE;
}
