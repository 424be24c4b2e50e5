#include <torch/extension.h>

#include <vector>

std::vector<torch::Tensor> gate(const torch::Tensor& input, const torch::Tensor& weight) {
  const torch::Tensor mixed = torch::matmul(input, weight) + 1000;
  return {torch::sigmoid(mixed), torch::zeros_like(mixed)};
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("gate", &gate, "A gated product"); }
