#pragma once

#include "compile/lean/declarers.h"

namespace torchext::lean {

// Where the names in a unit are looked up. In doubt, more is visible.
struct LookupContext {
  const Unit* unit;
  Namespaces visible;
  bool sees_members;  // an unqualified name may be a member of one of torch's classes
  bool is_std;        // in the standard library, which names nothing of torch's
};

LookupContext lookup_context_of(const Unit& unit, const File& file);

}  // namespace torchext::lean
