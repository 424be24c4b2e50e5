// torch:: factories honour requires_grad; their at:: namesakes would compile, and not.
#include <torch/extension.h>

at::Tensor by_directive(const at::Tensor& like) {
  using namespace torch;
  return torch::full_like(like, 2, requires_grad());
}

namespace short_name = torch;
at::Tensor by_alias() { return short_name::eye(2, torch::requires_grad()); }

#define MAKE(kind) torch::rand##kind
at::Tensor by_pasting() { return MAKE(n)({2}, torch::requires_grad()); }
