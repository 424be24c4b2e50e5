// What a #pragma line of a preprocessed file means for the text around it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace torchext::lean {

enum class Pragma : std::uint8_t {
  kSetsState,  // as `#pragma GCC diagnostic` does. It stays wherever it stands
  kAttached,   // to the code after it, as `#pragma unroll` is. It goes with that code
  kUnknown,
};

Pragma kind_of_pragma(std::string_view line);

// Its identifiers, those in string literals aside.
std::vector<std::string_view> names_in_pragma(std::string_view line);

// Clang's preprocessor leaves the N of `#pragma unroll N` as it is, and its compiler expands it.
bool may_hold_macro(std::string_view line);

}  // namespace torchext::lean
