#include "compile/lean/side_effects.h"

#include <algorithm>

#include "compile/lean/objects.h"
#include "compile/lean/specifiers.h"

namespace torchext::lean {
namespace {

bool defines_object(const Unit& unit, const File& file) {
  const Syntax& syntax = file.syntax;
  if (unit.kind == Kind::kFunction) {
    return !has_specifier(unit, kConstexpr, syntax) && may_be_object(unit, file);
  }
  return unit.kind == Kind::kVariable &&
         (has_specifier(unit, kExtern, syntax) ? syntax.has_top_level(unit.name, unit.end, '=') ||
                                                     syntax.has_top_level(unit.name, unit.end, '{')
                                               : !has_specifier(unit, kConstexpr, syntax));
}

bool has_side_effects_once_instantiated(const Unit& unit, const File& file) {
  if (unit.kind == Kind::kNotUnderstood) {
    return unit.body == 0 && file.syntax.has_top_level(unit.head, unit.end, '=') &&
           !file.syntax.has_top_level(unit.head, unit.end, kConstexpr) &&
           !file.syntax.has_top_level(unit.head, unit.end, kUsing) &&
           !file.syntax.has_top_level(unit.head, unit.end, kConcept) &&
           !file.syntax.has_top_level(unit.head, unit.end, kTemplate) &&
           file.syntax[unit.end - 2] != kPrefixOperator;  // = delete
  }
  if (unit.kind == Kind::kVariable) {
    // An alias template with a requires-clause reads as a variable.
    return !has_specifier(unit, kUsing, file.syntax) && defines_object(unit, file) &&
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
  const bool is_strong_function =
      unit.kind == Kind::kFunction && unit.body != 0 && !has_specifier(unit, kInline, syntax) &&
      !has_specifier(unit, kStatic, syntax) && !has_specifier(unit, kConstexpr, syntax);
  // With `const T* name`, the variable itself is not const, and has external linkage.
  const bool is_const = has_specifier(unit, kConst, syntax) && !has_specifier(unit, '*', syntax);
  const bool is_weak_or_local =
      !has_specifier(unit, kExtern, syntax) &&
      (has_specifier(unit, kStatic, syntax) || has_specifier(unit, kInline, syntax) || is_const);
  if (unit.kind == Kind::kVariable && is_weak_or_local && is_plain_data(unit, file)) {
    return false;
  }
  return is_strong_function || defines_object(unit, file);
}

bool torch_may_instantiate_side_effects(const Tokens& tokens, const File& file) {
  const auto& units = file.outline.units;
  const Syntax& syntax = file.syntax;
  // For each name of such a template: where text would have to stand to use it.
  std::vector<Index> usable_from(tokens.spellings.size(), kNoUnit);
  const auto uses_one = [&](Index place) { return place >= usable_from[syntax[place]]; };
  for (Index index = 0; index < units.size(); index = units[index].after_members) {
    const Unit& unit = units[index];
    if (file.outline.is_std(unit) || unit.origin == Origin::kUser ||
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
  for (Index place = 0; place < tokens.ids.size(); ++place) {
    if (tokens.origins[place] == Origin::kTorch && uses_one(place)) {
      return true;
    }
  }
  return false;
}

}  // namespace torchext::lean
