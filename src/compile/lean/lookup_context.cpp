#include "compile/lean/lookup_context.h"

namespace torchext::lean {
namespace {

// The namespaces that the tokens in a range name.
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
Namespaces namespaces_of_qualifiers(Index begin, Index end, const Unit& unit, const File& file) {
  Namespaces namespaces;
  for (Index place = begin; place < end; ++place) {
    const Index after =
        file.syntax[place + 1] == '<' ? file.syntax.after_angles(place + 1) : place + 1;
    if (after == 0 || file.syntax[after] != kScope) {
      continue;
    }
    for (const Index index : file.candidates_for(place, unit)) {
      const Unit& meaning = file.outline.units[index];
      namespaces.set(meaning.scope);
      if (!meaning.is_type() && meaning.kind != Kind::kFunction &&
          place == file.after_namespaces(begin, unit)) {
        return namespaces.set();
      }
    }
  }
  return namespaces;
}

}  // namespace

LookupContext lookup_context_of(const Unit& unit, const File& file) {
  const Outline& outline = file.outline;
  const Syntax& syntax = file.syntax;
  LookupContext context{&unit, outline.scopes[unit.scope].visible, false, outline.is_std(unit)};
  const Unit* outermost = &outline.outermost(unit);

  // A definition with a qualified name sees what its first declaration does. What is not
  // understood may be such a definition.
  const bool may_be_qualified = unit.kind == Kind::kNotUnderstood && syntax[unit.begin] != kUsing &&
                                !declares_no_name(unit, syntax) &&
                                syntax.mentions(unit.begin, unit.end, kScope);
  if (!context.is_std && (may_be_qualified || outermost->qualified != outermost->name)) {
    const Index begin = may_be_qualified ? unit.begin : outermost->qualified;
    const Index end = !may_be_qualified ? outermost->name : unit.body != 0 ? unit.body : unit.end;
    context.visible |= outline.visible_from(namespaces_in(begin, end, outline, syntax) |
                                            namespaces_of_qualifiers(begin, end, unit, file));
  }
  context.sees_members = may_be_qualified || unit.parent != kNoUnit || unit.qualified != unit.name;
  for (Index place = unit.begin; place < unit.end; ++place) {
    const TokenId token = syntax[place];
    context.sees_members = context.sees_members || is_class_key(token);
    if (token == kUsing && syntax[place + 1] == kNamespace && !context.is_std) {
      context.visible |= namespaces_in(place, syntax.declaration_at(place).end, outline, syntax);
    }
  }
  return context;
}

}  // namespace torchext::lean
