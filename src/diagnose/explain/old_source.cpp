// What torch, CUDA and the standard library no longer give a source, and what takes its place.

#include "diagnose/explain/known_errors.h"

namespace torchext {
namespace {

struct Replacement {
  std::string_view names;  // between spaces; one that ends in * is a prefix
  std::string_view fix;
};

constexpr Replacement kGoneFromTorch[] = {
    {"THC/THC.h THC/THCGeneral.h THC/THCTensor*",
     "Include <ATen/cuda/CUDAContext.h> and <c10/cuda/CUDAException.h> in its place."},
    {"THC/THCNumerics.cuh", "Include <ATen/NumericUtils.h>, and use std::numeric_limits."},
    {"THC/THCBlas.h THCudaBlas_*",
     "Include <ATen/cuda/CUDABlas.h>, and call at::cuda::blas::gemm."},
    {"THFloatBlas_* THDoubleBlas_*", "Use at::matmul or at::addmm."},
    {"THC/* TH/*",
     "Remove it, and use the functions of <ATen/ATen.h> and <ATen/cuda/CUDAContext.h>."},
    {"ATen/CUDAGeneratorImpl.h", "Include <ATen/cuda/CUDAGeneratorImpl.h>."},
    {"AT_CHECK", "Write TORCH_CHECK."},
    {"THCudaCheck", "Write C10_CUDA_CHECK, from <c10/cuda/CUDAException.h>."},
    {"THCCeilDiv", "Write at::ceil_div, from <ATen/ceil_div.h>."},
    {"THCudaMalloc THCudaFree", "Use c10::cuda::CUDACachingAllocator::raw_alloc and raw_delete."},
    {"THCState_getCurrentStream", "Write at::cuda::getCurrentCUDAStream()."},
    {"THCState", "Remove it: no function takes that state any more."},
    {"THArgCheck THAssert THError", "Write TORCH_CHECK."},
    {"RegisterOperators", "Register the ops with TORCH_LIBRARY."},
};

constexpr Replacement kNoLongerIncluded[] = {
    {"uint8_t uint16_t uint32_t uint64_t int8_t int16_t int32_t int64_t uintptr_t intptr_t",
     "<cstdint>"},
    {"FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON", "<cfloat>"},
    {"numeric_limits", "<limits>"},
    {"thrust::device thrust::cuda", "<thrust/execution_policy.h>"},
    {"thrust::* cub::*", "the header that declares it, if this toolkit still has that,"},
};

template <std::size_t kSize>
std::string_view fix_for(std::string_view name, const Replacement (&table)[kSize]) {
  for (const auto& [names, fix] : table) {
    if (std::ranges::any_of(split(names, " "), [name](std::string_view known) {
          return known.ends_with("*") ? name.starts_with(before(known, "*")) : name == known;
        })) {
      return fix;
    }
  }
  return "";
}

}  // namespace

std::optional<Finding> old_source(std::string_view name) {
  const auto plain = starts_with_any(name, {"thrust::", "cub::"}) ? name : after_last(name, "::");
  if (const auto fix = fix_for(plain, kGoneFromTorch); !fix.empty()) {
    return Finding{Code::kOldSource,
                   concat({"the source uses ", name, ", which this torch no longer has."}),
                   std::string(fix)};
  }
  if (const auto header = fix_for(plain, kNoLongerIncluded); !header.empty()) {
    return Finding{
        Code::kOldSource,
        concat({"the source uses ", name,
                " without its header, which older compilers and toolkits included by the way."}),
        concat({"Include ", header, " in that file."})};
  }
  return std::nullopt;
}

}  // namespace torchext
