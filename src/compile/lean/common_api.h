// The part of torch's API that most extensions use. Precompiled headers hold it from the start, so
// that they serve the next file too. What is listed here affects only speed.
#pragma once

#include "compile/lean/reach.h"

namespace torchext::lean {

Roots common_api(const Tokens& tokens, const File& file);

}  // namespace torchext::lean
