// myops::muladd(a, b, c) = a * b + c: its schema, CPU kernel, shape rule and gradient.

#include <ATen/Dispatch.h>
#include <ATen/Parallel.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty_like.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#include "muladd.h"

namespace myops {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// The result's shape, without data: all that torch.compile needs to trace the op.
at::Tensor muladd_meta(const at::Tensor& a, const at::Tensor& b, double /*c*/) {
  check_operands(a, b);
  return at::empty_like(a, at::MemoryFormat::Contiguous);
}

at::Tensor muladd_cpu(const at::Tensor& a, const at::Tensor& b, double c) {
  at::Tensor result = muladd_meta(a, b, c);
  const at::Tensor left = a.contiguous();
  const at::Tensor right = b.contiguous();
  AT_DISPATCH_FLOATING_TYPES(a.scalar_type(), "muladd", [&] {
    const auto* x = left.const_data_ptr<scalar_t>();
    const auto* y = right.const_data_ptr<scalar_t>();
    auto* out = result.mutable_data_ptr<scalar_t>();
    at::parallel_for(0, result.numel(), /*grain_size=*/32768, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        out[i] = x[i] * y[i] + static_cast<scalar_t>(c);
      }
    });
  });
  return result;
}

// Through the dispatcher, which picks the kernel and lets torch.compile see the call.
at::Tensor muladd(const at::Tensor& a, const at::Tensor& b, double c) {
  static const auto op =
      c10::Dispatcher::singleton().findSchemaOrThrow("myops::muladd", "").typed<decltype(muladd)>();
  return op.call(a, b, c);
}

struct MulAdd : torch::autograd::Function<MulAdd> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& a, const at::Tensor& b,
                            double c) {
    context->save_for_backward({a, b});
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return muladd(a, b, c);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    return {muladd(gradients[0], saved[1], 0), muladd(gradients[0], saved[0], 0), {}};
  }
};

at::Tensor muladd_autograd(const at::Tensor& a, const at::Tensor& b, double c) {
  return MulAdd::apply(a, b, c);
}

}  // namespace

TORCH_LIBRARY(myops, m) {
  m.def("muladd(Tensor a, Tensor b, float c) -> Tensor");
  m.impl("muladd", c10::DispatchKey::CPU, &muladd_cpu);
  m.impl("muladd", c10::DispatchKey::Meta, &muladd_meta);
  m.impl("muladd", c10::DispatchKey::Autograd, &muladd_autograd);
}

}  // namespace myops
