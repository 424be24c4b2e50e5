#include "lean/viewpoint.h"

namespace torchext::lean {
namespace {

// Those that the tokens in a range name.
Namespaces namespaces_in(Index begin, Index end, const Outline& outline, const Syntax& syntax) {
  Namespaces all;
  for (Index place = begin; place < end; ++place) {
    if (const Namespaces* named = outline.namespaces_named(syntax[place])) {
      all |= *named;
    }
  }
  return all;
}

}  // namespace

Viewpoint viewpoint_of(const Unit& unit, const Outline& outline, const Syntax& syntax) {
  using Kind = Declaration::Kind;
  const Scope& scope = outline.scopes[unit.scope];
  Viewpoint viewpoint{&unit, scope.visible, false, scope.is_std && unit.origin == Origin::kSystem,
                      unit.is_template()};
  const Unit* outermost = &unit;
  while (outermost->parent != kNoUnit) {
    outermost = &outline.units[outermost->parent];
    viewpoint.is_generic = viewpoint.is_generic || outermost->is_template();
  }

  // A definition with a qualified name sees what its first declaration does. What is not clearly
  // something else may be such a definition.
  const bool is_unclear = unit.kind == Kind::kNotUnderstood ||
                          (unit.kind == Kind::kVariable && unit.origin == Origin::kUser);
  const bool has_code = is_unclear && (unit.origin == Origin::kUser || unit.body != 0);
  if (has_code || outermost->qualified != outermost->name) {
    const Index end = !has_code ? outermost->name : unit.body != 0 ? unit.body : unit.end;
    viewpoint.visible |= outline.visible_from(
        namespaces_in(has_code ? unit.begin : outermost->qualified, end, outline, syntax));
    viewpoint.visible |=
        unit.origin == Origin::kUser ? outline.visible_from_users_namespaces : Namespaces();
  }
  viewpoint.sees_members = has_code || unit.parent != kNoUnit || unit.qualified != unit.name;
  for (Index place = unit.begin; place < unit.end; ++place) {
    const Word word = syntax[place];
    viewpoint.sees_members =
        viewpoint.sees_members || word == kClass || word == kStruct || word == kUnion;
    if (word == kUsing && syntax[place + 1] == kNamespace) {
      viewpoint.visible |= namespaces_in(place, syntax.declaration_at(place).end, outline, syntax);
    }
  }
  return viewpoint;
}

}  // namespace torchext::lean
