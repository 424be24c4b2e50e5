// A pybind11 module with a class that holds tensors.

#include <torch/extension.h>

namespace {

class RunningMean {
 public:
  void add(const torch::Tensor& sample) {
    sum_ = count_ == 0 ? sample.clone() : sum_ + sample;
    ++count_;
  }

  torch::Tensor value() const {
    TORCH_CHECK(count_ > 0, "no sample has been added");
    return sum_ / count_;
  }

 private:
  torch::Tensor sum_;
  int64_t count_ = 0;
};

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  py::class_<RunningMean>(m, "RunningMean")
      .def(py::init<>())
      .def("add", &RunningMean::add, py::arg("sample"))
      .def("value", &RunningMean::value);

  // torch's own pybind11 registered this type, so the call works only if both share internals.
  m.def("type_name", [](const c10::TypePtr& type) { return type->str(); });
}
