#include "binary/architecture.h"

#include <tuple>

#include <algorithm>

namespace torchext {

using Variant = Architecture::Variant;

bool operator<(const Architecture& left, const Architecture& right) {
  return std::tie(left.is_ptx, left.capability, left.variant) <
         std::tie(right.is_ptx, right.capability, right.variant);
}

std::vector<std::string> names(const Architectures& architectures) {
  std::vector<std::string> all;
  for (const auto& code : architectures) {
    std::string name = (code.is_ptx ? "compute_" : "sm_") + std::to_string(code.capability);
    if (code.variant != Variant::kPlain) {
      name += code.variant == Variant::kExact ? 'a' : 'f';
    }
    all.push_back(name);
  }
  return all;
}

bool runs_on(const Architectures& architectures, std::uint32_t gpu, Release cuda) {
  const auto renamed = [](std::uint32_t capability) {
    return capability == 101 ? 110 : capability;
  };  // by CUDA 13
  const bool needs_own_code =
      gpu == 53 || gpu == 62 || ((gpu == 72 || gpu == 87) && cuda < Release(13, 2));
  return std::ranges::any_of(architectures, [=, gpu = renamed(gpu)](Architecture code) {
    code.capability = renamed(code.capability);
    if (code.variant == Variant::kExact || (needs_own_code && !code.is_ptx)) {
      return code.capability == gpu;
    }
    const bool spans_majors = code.is_ptx && code.variant == Variant::kPlain;
    return code.capability <= gpu && (spans_majors || code.capability / 10 == gpu / 10);
  });
}

}  // namespace torchext
