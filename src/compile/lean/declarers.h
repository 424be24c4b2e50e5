// Which declarations at namespace scope a name may mean.
#pragma once

#include "compile/lean/outline.h"

namespace torchext::lean {

// For each token id, the units that declare that name. A unit that is not understood may declare
// any name in it.
using Declarers = std::vector<std::vector<Index>>;
Declarers declarers_of(const Outline& outline, const Syntax& syntax, std::size_t id_count);

// A file, and all that is known of it before anything is kept or dropped.
struct File {
  const Syntax& syntax;
  const Outline& outline;
  const Declarers& declarers;

  // Whether the name at `place` can only be a namespace's, where these are `visible`.
  bool is_namespace(Index place, const Namespaces& visible) const;
  // The first name at `place` of `unit` that is not surely a namespace's.
  Index after_namespaces(Index place, const Unit& unit) const;
  // What the name at `place` of `unit` may mean, if it is qualified by namespaces at most.
  std::vector<Index> candidates_for(Index place, const Unit& unit) const;
};

// An assertion, a using-directive, a namespace alias or an explicit instantiation.
bool declares_no_name(const Unit& unit, const Syntax& syntax);

bool is_specialisation(const Declaration& declaration, const Syntax& syntax);

}  // namespace torchext::lean
