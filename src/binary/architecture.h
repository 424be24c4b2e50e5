#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/release.h"

namespace torchext {

// One kind of device code: sm_90a is {false, 90, kExact}.
struct Architecture {
  enum class Variant { kPlain, kExact, kFamily };

  bool is_ptx = false;
  std::uint32_t capability = 0;
  Variant variant = Variant::kPlain;
};

// The fingerprint's order: machine code first, then by capability.
bool operator<(const Architecture& left, const Architecture& right);

using Architectures = std::set<Architecture>;

// nvcc's names, such as "sm_90a" and "compute_90".
std::vector<std::string> names(const Architectures& architectures);

// Whether any of them runs on a GPU of this capability (90 for 9.0). Before CUDA 13.2, machine
// code for a discrete GPU does not serve a Jetson of its major version.
bool runs_on(const Architectures& architectures, std::uint32_t gpu, Release cuda = {13, 2});

}  // namespace torchext
