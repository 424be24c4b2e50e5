#include "compile/lean/specifiers.h"

namespace torchext::lean {

bool has_specifier(const Declaration& declaration, TokenId specifier, const Syntax& syntax) {
  return syntax.has_top_level(declaration.head, declaration.name, specifier);
}

bool has_emitting_attribute(const Declaration& declaration, const Syntax& syntax) {
  const Index end = declaration.body != 0 ? declaration.body : declaration.end;
  for (Index place = declaration.begin; place < end; place = syntax.next(place)) {
    const Index after = syntax[place] == kAttachedPragma ? place : syntax.after_attributes(place);
    if (syntax.mentions(place, after, kEmittingAttribute) ||
        syntax.mentions(place, after, kAlias) ||
        (!declaration.has_template_parameters && syntax.mentions(place, after, kGlobal))) {
      return true;
    }
  }
  return false;
}

bool is_surely_constant(const Declaration& variable, const Syntax& syntax) {
  if (has_specifier(variable, kConstexpr, syntax) || has_specifier(variable, kConcept, syntax)) {
    return true;
  }
  const TokenId type = syntax[variable.qualified - 1];
  Index place = variable.name + 1;
  while (place < variable.end && !is_name(syntax[place])) {
    ++place;
  }
  return (type == kBuiltInType || type == '*') && place == variable.end;
}

bool member_has_side_effects(const Declaration& member, const Syntax& syntax) {
  switch (member.kind) {
    case Kind::kVariable:
      return has_emitting_attribute(member, syntax) ||
             (has_specifier(member, kInline, syntax) && !is_surely_constant(member, syntax));
    case Kind::kFunction:
      return has_emitting_attribute(member, syntax);
    case Kind::kNotUnderstood:
      return syntax.mentions(member.begin, member.end, kStatic) &&
             syntax.mentions(member.begin, member.end, kInline) &&
             !syntax.has_top_level(member.head, member.end, kConstexpr);
    default:
      return false;
  }
}

}  // namespace torchext::lean
