#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace torchext::lean {

struct LeanText {
  std::string text;
  // The size of its start that holds headers alone, and ends between two declarations.
  std::size_t headers_size = 0;
};

// A preprocessed file without those of torch's declarations that nothing in it can reach. Every
// line keeps its number. Nothing if the text cannot be followed, must stay whole, or is
// larger than 1 GiB.
std::optional<LeanText> prune(std::string_view preprocessed);

}  // namespace torchext::lean
