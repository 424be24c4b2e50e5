#pragma once

#include "lean/declarers.h"

namespace torchext::lean {

// From where a unit's names are looked up. In doubt it sees more.
struct Viewpoint {
  const Unit* unit;
  Namespaces visible;
  bool sees_members;  // an unqualified name may be a member of one of torch's classes
  bool is_std;        // in the standard library, which names nothing of torch's
};

Viewpoint viewpoint_of(const Unit& unit, const File& file);

}  // namespace torchext::lean
