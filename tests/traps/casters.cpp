// pybind11 takes a type without torch's caster for an unbound class, and fails only at the call.
#include <torch/extension.h>

PYBIND11_MODULE(casters, m) {
  m.def("device", [](const at::Tensor& tensor) { return tensor.device(); });
  m.def("sizes", [](const at::Tensor& tensor) { return tensor.sym_sizes(); });
  m.def("item", [](const at::Tensor& tensor) { return tensor.item(); });
  m.def("format",
        [](const std::optional<at::MemoryFormat>& format) { return std::vector{format}; });
}
