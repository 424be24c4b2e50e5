// Declarations that run, or leave a symbol in the object file, though nothing names them.
// Each function says yes in doubt.
#pragma once

#include "compile/lean/declarers.h"

namespace torchext::lean {

//   static Registrar registrar(kName);
//   int not_inline() { return 0; }
bool has_side_effects(const Unit& unit, const File& file);

// A function that is never called still instantiates templates, so dropping it would lose theirs:
//   template <class T> int id = next_id();
//   inline int unused() { return id<int>; }
bool torch_may_instantiate_side_effects(const Tokens& tokens, const File& file);

}  // namespace torchext::lean
