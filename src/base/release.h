#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <utility>

namespace torchext {

// The first two numbers of a version: "2.11.0+cu130" is {2, 11}. A missing one is 0.
using Release = std::pair<unsigned, unsigned>;

inline Release release_of(std::string_view version) {
  Release release;
  const char* end = version.data() + version.size();
  const char* rest = std::from_chars(version.data(), end, release.first).ptr;
  if (rest != end && *rest == '.') {
    std::from_chars(rest + 1, end, release.second);
  }
  return release;
}

inline std::string to_string(const Release& release) {
  return std::to_string(release.first) + "." + std::to_string(release.second);
}

}  // namespace torchext
