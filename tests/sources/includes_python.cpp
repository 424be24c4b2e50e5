// As most op libraries are written: with Python's header, but no use of Python.
#include <torch/extension.h>

TORCH_LIBRARY(habit, m) {
  m.def("twice", [](const torch::Tensor& x) { return x * 2; });
}
