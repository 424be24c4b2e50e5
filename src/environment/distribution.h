#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/release.h"

namespace torchext {

// An installed or unpacked wheel, or a conda package.
struct Distribution {
  std::string name;
  std::string torch_specifier;  // "==2.11.0" or ">=2.3,<2.15"; empty if it takes any
  bool is_conda = false;
  std::string source = {};     // what `torchext install` takes for it; empty if that is not known
  bool is_built_here = false;  // it came from a folder, a repository or `torchext install`
  std::vector<std::string> pip_options = {};  // those that `torchext install` needs for it

  // Only major and minor versions count: patch releases share an ABI.
  bool accepts(const Release& torch) const;
};

// The package that a file belongs to.
struct Package {
  std::string folder;  // its top-level folder
  std::optional<Distribution> distribution;
};

// What a direct_url.json (PEP 610) records, as a URL that pip can install; empty if it is damaged.
std::string direct_url_in(const std::string& path);

Package package_of(const std::string& path);

}  // namespace torchext
