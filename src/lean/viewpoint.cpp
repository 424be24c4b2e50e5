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

// The namespaces of the classes that qualify a name in the range; all, if one may be an alias.
Namespaces homes_of_qualifiers(Index begin, Index end, const Unit& unit, const File& file) {
  Namespaces homes;
  for (Index place = begin; place < end; ++place) {
    const Index after =
        file.syntax[place + 1] == '<' ? file.syntax.after_angles(place + 1) : place + 1;
    if (after == 0 || file.syntax[after] != kScope) {
      continue;
    }
    for (const Index index : file.meanings_of(place, unit)) {
      const Unit& meaning = file.outline.units[index];
      homes.set(meaning.scope);
      if (!meaning.is_type() && meaning.kind != Declaration::Kind::kFunction &&
          place == file.after_namespaces(begin, unit)) {
        return homes.set();
      }
    }
  }
  return homes;
}

}  // namespace

Viewpoint viewpoint_of(const Unit& unit, const File& file) {
  const Outline& outline = file.outline;
  const Syntax& syntax = file.syntax;
  const Scope& scope = outline.scopes[unit.scope];
  Viewpoint viewpoint{&unit, scope.visible, false,
                      scope.is_std && unit.origin == Origin::kStandard};
  const Unit* outermost = &unit;
  while (outermost->parent != kNoUnit) {
    outermost = &outline.units[outermost->parent];
  }

  // A definition with a qualified name sees what its first declaration does. What is not
  // understood may be such a definition.
  const bool may_be_qualified = unit.kind == Declaration::Kind::kNotUnderstood &&
                                syntax[unit.begin] != kUsing && !declares_no_name(unit, syntax) &&
                                syntax.mentions(unit.begin, unit.end, kScope);
  if (!viewpoint.is_std && (may_be_qualified || outermost->qualified != outermost->name)) {
    const Index begin = may_be_qualified ? unit.begin : outermost->qualified;
    const Index end = !may_be_qualified ? outermost->name : unit.body != 0 ? unit.body : unit.end;
    viewpoint.visible |= outline.visible_from(namespaces_in(begin, end, outline, syntax) |
                                              homes_of_qualifiers(begin, end, unit, file));
  }
  viewpoint.sees_members =
      may_be_qualified || unit.parent != kNoUnit || unit.qualified != unit.name;
  for (Index place = unit.begin; place < unit.end; ++place) {
    const Word word = syntax[place];
    viewpoint.sees_members =
        viewpoint.sees_members || word == kClass || word == kStruct || word == kUnion;
    if (word == kUsing && syntax[place + 1] == kNamespace && !viewpoint.is_std) {
      viewpoint.visible |= namespaces_in(place, syntax.declaration_at(place).end, outline, syntax);
    }
  }
  return viewpoint;
}

}  // namespace torchext::lean
