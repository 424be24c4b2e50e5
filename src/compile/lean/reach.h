#pragma once

#include "compile/lean/declarers.h"

namespace torchext::lean {

// What counts as used though the file does not use it.
struct Roots {
  std::vector<Index> units;
  std::vector<TokenId> names;  // as members, and in these namespaces:
  Namespaces namespaces;
};

// For each unit: whether it stays. All that is not torch's does, and whatever that can reach.
std::vector<bool> reachable_units(const Tokens& tokens, const File& file, const Roots& roots);

}  // namespace torchext::lean
