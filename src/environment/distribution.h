#pragma once

#include <optional>
#include <string>

#include "base/release.h"

namespace torchext {

// An installed or unpacked wheel, or a conda package.
struct Distribution {
  std::string name;
  std::string torch_specifier;  // "==2.11.0" or ">=2.3,<2.15"; empty if it takes any
  bool is_conda = false;

  // Only major and minor versions count: patch releases share an ABI.
  bool accepts(const Release& torch) const;
};

// The package that a file belongs to.
struct Package {
  std::string folder;  // its top-level folder
  std::optional<Distribution> distribution;
};

Package package_of(const std::string& path);

}  // namespace torchext
