#include "lean/side_effects.h"

#include <algorithm>

#include "lean/objects.h"

namespace torchext::lean {
namespace {

using Kind = Declaration::Kind;

bool says(const Declaration& declaration, Word specifier, const Syntax& syntax) {
  return syntax.holds(declaration.head, declaration.name, specifier);
}

// An attribute such as used, constructor or __global__ puts it into the object file though unused.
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

// Its initialiser runs no code, as in `const int limit = 8;`.
bool is_surely_constant(const Declaration& variable, const Syntax& syntax) {
  if (says(variable, kConstexpr, syntax) || says(variable, kConcept, syntax)) {
    return true;
  }
  const Word type = syntax[variable.qualified - 1];
  Index place = variable.name + 1;
  while (place < variable.end && !is_name(syntax[place])) {
    ++place;
  }
  return (type == kBuiltInType || type == '*') && place == variable.end;
}

bool defines_object(const Unit& unit, const File& file) {
  const Syntax& syntax = file.syntax;
  if (unit.kind == Kind::kFunction) {
    return !says(unit, kConstexpr, syntax) && may_be_object(unit, file);
  }
  return unit.kind == Kind::kVariable &&
         (says(unit, kExtern, syntax)
              ? syntax.holds(unit.name, unit.end, '=') || syntax.holds(unit.name, unit.end, '{')
              : !says(unit, kConstexpr, syntax));
}

bool has_side_effects_once_instantiated(const Unit& unit, const File& file) {
  if (unit.kind == Kind::kNotUnderstood) {
    return unit.body == 0 && file.syntax.holds(unit.head, unit.end, '=') &&
           !file.syntax.holds(unit.head, unit.end, kConstexpr) &&
           !file.syntax.holds(unit.head, unit.end, kUsing) &&
           !file.syntax.holds(unit.head, unit.end, kConcept) &&
           !file.syntax.holds(unit.head, unit.end, kTemplate) &&
           file.syntax[unit.end - 2] != kPrefixOperator;  // = delete
  }
  if (unit.kind == Kind::kVariable) {
    // An alias template with a requires-clause reads as a variable.
    return !says(unit, kUsing, file.syntax) && defines_object(unit, file) &&
           !is_surely_constant(unit, file.syntax);
  }
  const bool may_be_variable =
      unit.kind == Kind::kFunction && unit.body == 0 && defines_object(unit, file);
  return unit.has_member_with_side_effects || may_be_variable ||
         (unit.kind == Kind::kFunction && has_emitting_attribute(unit, file.syntax));
}

}  // namespace

bool has_side_effects(const Unit& unit, const File& file) {
  const Syntax& syntax = file.syntax;
  if (has_emitting_attribute(unit, syntax) || unit.has_member_with_side_effects) {
    return true;
  }
  if (unit.has_template_parameters || unit.parent != kNoUnit) {
    return false;
  }
  const bool is_strong_function = unit.kind == Kind::kFunction && unit.body != 0 &&
                                  !says(unit, kInline, syntax) && !says(unit, kStatic, syntax) &&
                                  !says(unit, kConstexpr, syntax);
  // With `const T* name`, the variable itself is not const, and has external linkage.
  const bool is_const = says(unit, kConst, syntax) && !says(unit, '*', syntax);
  const bool is_weak_or_local =
      !says(unit, kExtern, syntax) &&
      (says(unit, kStatic, syntax) || says(unit, kInline, syntax) || is_const);
  if (unit.kind == Kind::kVariable && is_weak_or_local && is_plain_data(unit, file)) {
    return false;
  }
  return is_strong_function || defines_object(unit, file);
}

bool member_has_side_effects(const Declaration& member, const Syntax& syntax) {
  switch (member.kind) {
    case Kind::kVariable:
      return has_emitting_attribute(member, syntax) ||
             (says(member, kInline, syntax) && !is_surely_constant(member, syntax));
    case Kind::kFunction:
      return has_emitting_attribute(member, syntax);
    case Kind::kNotUnderstood:
      return syntax.mentions(member.begin, member.end, kStatic) &&
             syntax.mentions(member.begin, member.end, kInline) &&
             !syntax.holds(member.head, member.end, kConstexpr);
    default:
      return false;
  }
}

bool torch_may_instantiate_side_effects(const Tokens& tokens, const File& file) {
  const auto& units = file.outline.units;
  const Syntax& syntax = file.syntax;
  // For each name of such a template: where text would have to stand to use it.
  std::vector<Index> usable_from(tokens.spellings.size(), kNoUnit);
  const auto uses_one = [&](Index place) { return place >= usable_from[syntax[place]]; };
  for (Index index = 0; index < units.size(); index = units[index].after_members) {
    const Unit& unit = units[index];
    const bool is_std = unit.origin == Origin::kStandard && file.outline.scopes[unit.scope].is_std;
    if (is_std || unit.origin == Origin::kUser ||
        std::none_of(&unit, units.data() + unit.after_members,
                     [](const Unit& part) { return part.has_template_parameters; })) {
      continue;
    }
    // A third party's template passes them on to whoever instantiates it.
    bool is_suspect = has_side_effects_once_instantiated(unit, file);
    for (Index place = unit.begin; place < unit.end && !is_suspect; ++place) {
      is_suspect = unit.origin == Origin::kSystem && uses_one(place);
    }
    if (is_suspect && unit.kind == Kind::kNotUnderstood) {
      for (Index place = unit.head; place < unit.end && syntax[place] != '='; ++place) {
        if (is_identifier(syntax[place]) && !is_type_parameter(syntax[place], unit, syntax)) {
          usable_from[syntax[place]] = 0;
        }
      }
    } else if (is_suspect) {
      Index& first = usable_from[syntax[file.after_namespaces(unit.qualified, unit)]];
      first = std::min(first, unit.qualified == unit.name ? unit.end : 0);
    }
  }
  for (Index place = 0; place < tokens.words.size(); ++place) {
    if (tokens.origins[place] == Origin::kTorch && uses_one(place)) {
      return true;
    }
  }
  return false;
}

}  // namespace torchext::lean
