#pragma once

#include "lean/outline.h"

namespace torchext::lean {

// From where a unit's names are looked up. In doubt it sees more.
struct Viewpoint {
  const Unit* unit;
  Namespaces visible;
  bool sees_members;  // an unqualified name may be a member of one of torch's classes
  bool is_std;
  bool is_generic;  // in a template
};

Viewpoint viewpoint_of(const Unit& unit, const Outline& outline, const Syntax& syntax);

}  // namespace torchext::lean
