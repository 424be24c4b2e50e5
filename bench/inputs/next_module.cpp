// Another module, for the build that follows module.cpp's.
#include <torch/extension.h>

torch::Tensor blend(const torch::Tensor& first, const torch::Tensor& second, double share) {
  TORCH_CHECK(first.sizes() == second.sizes(), "blend: the shapes differ");
  return torch::lerp(first, second, share).clamp_min(0);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("blend", &blend, py::arg("first"), py::arg("second"), py::arg("share") = 0.5);
}
