// Overloads that live in an aggregate header, and the ones that only <math.h> makes global.
#include <torch/extension.h>

at::Tensor deviation(const at::Tensor& values) { return at::std(values, 1); }
auto moments(const at::Tensor& values) { return at::var_mean(values, 0); }
at::Tensor widened(const at::Tensor& values) { return values.index({std::nullopt}); }
double float_power(float value) { return exp(value) + abs(value); }

int by_macros() {
#if defined(PY_MAJOR_VERSION) && defined(TORCH_MODULE) && TORCH_VERSION_MAJOR > 1
  return 1;
#else
  return 0;
#endif
}
