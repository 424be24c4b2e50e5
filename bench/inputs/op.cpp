// An op as tutorials write it: the umbrella header, a dispatch macro and a parallel loop.
#include <torch/extension.h>

#include <cmath>

namespace {

torch::Tensor swirl(const torch::Tensor& input, double gain) {
  TORCH_CHECK(input.device().is_cpu(), "swirl: expected a CPU tensor");
  const torch::Tensor values = input.contiguous();
  torch::Tensor result = torch::empty(values.sizes(), values.options());
  AT_DISPATCH_FLOATING_TYPES(values.scalar_type(), "swirl", [&] {
    const scalar_t* in = values.data_ptr<scalar_t>();
    scalar_t* out = result.data_ptr<scalar_t>();
    at::parallel_for(0, values.numel(), 2048, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        out[i] = std::sin(in[i] * gain) + 1000;
      }
    });
  });
  return result;
}

}  // namespace

TORCH_LIBRARY(bench, m) { m.def("swirl(Tensor input, float gain) -> Tensor"); }
TORCH_LIBRARY_IMPL(bench, CPU, m) { m.impl("swirl", &swirl); }
