#pragma once

#include <ATen/core/Tensor.h>

namespace myops {

inline void check_operands(const at::Tensor& a, const at::Tensor& b) {
  TORCH_CHECK(a.sym_sizes() == b.sym_sizes(), "muladd: the shapes differ");
  TORCH_CHECK(a.scalar_type() == b.scalar_type(), "muladd: the dtypes differ");
  TORCH_CHECK(a.device() == b.device(), "muladd: the devices differ");
}

}  // namespace myops
