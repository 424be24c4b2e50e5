// Code that asks where in the source it stands. Preprocessing moves columns, and Clang's also moves
// the lines of a macro call that spans several, so such a file stays whole:
//   auto here = std::source_location::current();
#pragma once

#include "compile/lean/declarers.h"

namespace torchext::lean {

bool asks_for_position(const Tokens& tokens, const File& file, const std::vector<bool>& is_kept,
                       bool lines_may_move);

}  // namespace torchext::lean
