#pragma once

#include "compile/lean/declarers.h"

namespace torchext::lean {

// For each unit: whether it stays. All that is not torch's does, and whatever that can reach.
std::vector<bool> reachable_units(const Tokens& tokens, const File& file);

}  // namespace torchext::lean
