// Questions that have another answer, and no error, when a declaration is gone.
#include <torch/extension.h>

template <typename T, typename = void>
constexpr bool kHasLerp = false;
template <typename T>
constexpr bool kHasLerp<T, std::void_t<decltype(std::declval<T>().lerp(std::declval<T>(), 1))>> =
    true;

template <typename T, typename = void>
constexpr bool kPrints = false;
template <typename T>
constexpr bool
    kPrints<T, std::void_t<decltype(std::declval<std::ostream&>() << std::declval<T>())>> = true;

template <typename T, typename = void>
constexpr bool kIsComplete = false;
template <typename T>
constexpr bool kIsComplete<T, std::void_t<decltype(sizeof(T))>> = true;

using Unit = decltype(std::declval<c10::StrongTypePtr>().cu_)::element_type;

int answers() {
  return kHasLerp<at::Tensor> + 2 * kPrints<c10::Layout> + 4 * kPrints<torch::ExpandingArray<2>> +
         8 * kIsComplete<Unit> + 16 * std::numeric_limits<c10::BFloat16>::is_specialized +
         32 * std::is_default_constructible_v<std::hash<c10::Stream>> +
         64 * std::is_default_constructible_v<std::hash<torch::autograd::Edge>>;
}
