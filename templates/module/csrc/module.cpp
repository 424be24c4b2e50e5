// The native half of myproject. Keep src/myproject/_C.pyi in step with it.

#include <torch/extension.h>

namespace {

class MovingAverage {
 public:
  explicit MovingAverage(double decay) : decay_(decay) {
    TORCH_CHECK_VALUE(decay >= 0 && decay <= 1, "decay must be from 0 to 1, but is ", decay);
  }

  torch::Tensor update(const torch::Tensor& sample) {
    average_ = average_.defined() ? torch::lerp(sample.detach(), average_, decay_)
                                  : sample.detach().clone();
    return average_.clone();
  }

  double decay() const { return decay_; }

 private:
  double decay_;
  torch::Tensor average_;
};

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  py::class_<MovingAverage>(m, "MovingAverage", "An exponential moving average of tensors.")
      .def(py::init<double>(), py::arg("decay"))
      .def("update", &MovingAverage::update, py::arg("sample"))
      .def_property_readonly("decay", &MovingAverage::decay);
}
