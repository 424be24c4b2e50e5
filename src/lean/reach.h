#pragma once

#include "lean/declarers.h"

namespace torchext::lean {

// For each unit: whether the text that is not torch's can reach it, directly or not.
std::vector<bool> reachable_units(const Tokens& tokens, const File& file);

}  // namespace torchext::lean
