// Calls that torch's functions win by their arguments, with no namespace named.
#include <torch/extension.h>

template <typename T>
T relu(const T& value) {
  return value;
}
at::Tensor rectified(const at::Tensor& values) { return relu(values); }

template <typename T>
int toString(T) {
  return 0;
}
bool is_text() { return !std::is_same_v<decltype(toString(c10::DispatchKey::CPU)), int>; }

template <typename... T>
char make_variable(T...);
std::size_t size_of_result() {
  return sizeof(make_variable(at::Tensor(), torch::autograd::Edge()));
}
