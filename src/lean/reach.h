#pragma once

#include "lean/outline.h"

namespace torchext::lean {

// For each unit: whether the text that is not torch's can reach it, directly or not.
std::vector<bool> reachable_units(const Tokens& tokens, const Syntax& syntax,
                                  const Outline& outline);

}  // namespace torchext::lean
