// What a declaration's own specifiers and attributes tell, with no name lookup.
#pragma once

#include "compile/lean/declaration.h"

namespace torchext::lean {

bool has_specifier(const Declaration& declaration, TokenId specifier, const Syntax& syntax);

// An attribute puts it into the object file though it is unused:
//   __attribute__((constructor)) static void start() {}
bool has_emitting_attribute(const Declaration& declaration, const Syntax& syntax);

// Its initialiser runs no code:
//   const int limit = 8;
bool is_surely_constant(const Declaration& variable, const Syntax& syntax);

// The program has this member though nothing names it. Yes in doubt.
//   struct Type { static inline int id = next_id(); };
bool member_has_side_effects(const Declaration& member, const Syntax& syntax);

}  // namespace torchext::lean
