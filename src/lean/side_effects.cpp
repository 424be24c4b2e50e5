#include "lean/side_effects.h"

#include <algorithm>

namespace torchext::lean {
namespace {

using Kind = Declaration::Kind;

bool says(const Declaration& declaration, Word specifier, const Syntax& syntax) {
  return syntax.holds(declaration.head, declaration.name, specifier);
}

// Or is a CUDA kernel.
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

bool names_only_types(Index place, const Unit& unit, const File& file) {
  const auto meanings = file.meanings_of(place, unit);
  const auto is_type = [&](Index index) {
    const Unit& other = file.outline.units[index];
    const bool is_deduction_guide = other.kind == Kind::kFunction && other.is_template() &&
                                    file.syntax.after_attributes(other.head) == other.name;
    return other.kind == Kind::kAlias || is_deduction_guide ||
           file.syntax.holds(other.begin, other.end, kTypedef) ||
           (other.is_type() && file.syntax[other.name] == file.syntax[place]);
  };
  // A using-declaration means what one of its namesakes does.
  const auto& namesakes = file.declarers[file.syntax[place]];
  const auto is_type_or_import = [&](Index index) {
    return is_type(index) || file.outline.units[index].kind == Kind::kUsing;
  };
  return !meanings.empty() &&
         (std::all_of(meanings.begin(), meanings.end(), is_type) ||
          (std::any_of(namesakes.begin(), namesakes.end(), is_type) &&
           std::all_of(namesakes.begin(), namesakes.end(), is_type_or_import)));
}

// Whether no expression can start at `place`: `const T`, `int`, `T name`, or a known type's name.
bool is_surely_parameter(Index place, const Unit& unit, const File& file) {
  const Syntax& syntax = file.syntax;
  const Word first = syntax[place];
  if (first == kConst || first == kVolatile || first == kStruct || first == kClass ||
      first == kEnum || first == '.') {
    return first != '.' || syntax[place + 1] == '.';
  }
  const Index name = file.after_namespaces(place, unit);
  const Index after = syntax[name + 1] == '<' ? syntax.after_angles(name + 1) : name + 1;
  const Word next = syntax[after];
  if (after == 0 || next == '(' || next == '{' || next == kScope) {
    return false;
  }
  const bool is_named =
      after == name + 1 && is_identifier(next) &&
      (syntax[after + 1] == ',' || syntax[after + 1] == ')' || syntax[after + 1] == '=');
  return first == kBuiltInType || first == kVoid ||
         (is_identifier(syntax[name]) && (is_named || names_only_types(name, unit, file)));
}

// `Type name(word);` declares a function if word is a type, and an object if it is a value.
bool may_be_object(const Unit& unit, const File& file) {
  const Syntax& syntax = file.syntax;
  const Index end = syntax.next(unit.parameters) - 1;
  const Word follower = syntax[syntax.after_attributes(end + 1)];
  const bool may_end_object =
      follower == ';' || follower == '=' || (follower == '{' && syntax[unit.end] == ';');
  if (!may_end_object || end == unit.parameters + 1 || syntax[unit.name] == kOperator ||
      syntax[unit.qualified - 1] == kVoid) {
    return false;
  }
  for (Index place = unit.parameters + 1; place < end; place = syntax.after_argument(place, end)) {
    if (is_surely_parameter(place, unit, file)) {
      return false;
    }
  }
  return true;
}

// As `const int limit = 8;` is.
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

// A built-in type, a pointer, or a type of a C library: none has a constructor or an operator.
bool has_plain_type(const Unit& variable, const File& file) {
  const Index type = variable.qualified - 1;
  const auto meanings = file.meanings_of(type, variable);
  const auto is_from_c = [&](Index index) {
    const Unit& unit = file.outline.units[index];
    return unit.origin == Origin::kSystem && unit.has_linkage && unit.scope == kGlobalNamespace;
  };
  return file.syntax[type] == kBuiltInType || file.syntax[type] == '*' ||
         (!meanings.empty() && std::all_of(meanings.begin(), meanings.end(), is_from_c));
}

// Its initialiser has only literals, addresses and other such variables, and so runs no code:
//   static PyMethodDef methods[] = {{"name", reinterpret_cast<PyCFunction>(function), 1 | 2}};
bool is_plain_data(const Unit& variable, const File& file) {
  const Syntax& syntax = file.syntax;
  const auto is_plain = [&](Index index) {
    const Unit& unit = file.outline.units[index];
    return (unit.kind == Kind::kFunction && !may_be_object(unit, file)) ||
           (unit.kind == Kind::kVariable && has_plain_type(unit, file));
  };
  Index place = variable.name + 1;
  place = syntax[place] == '[' ? syntax.next(place) : place;
  for (place += syntax[place] == '=' ? 1 : 0; place < variable.end; ++place) {
    place = file.after_namespaces(place, variable);
    const Word word = syntax[place];
    const Word next = syntax[place + 1];
    if (word == kSizeof && next == '(') {
      place = syntax.next(place + 1) - 1;
    } else if (word == kReinterpretCast && syntax.after_angles(place + 1) != 0) {
      place = syntax.after_angles(place + 1) - 1;
    } else if (is_name(word)) {
      const auto meanings = file.meanings_of(place, variable);
      if (meanings.empty() || !std::all_of(meanings.begin(), meanings.end(), is_plain) ||
          next == '(' || next == '<' || next == '.' || next == kArrow || next == kOtherOperator) {
        return false;
      }
    } else if (word == '=' || (word == kOtherOperator && syntax[place - 1] != kLiteral) ||
               (word == '+' && next == '+') || ((word == ')' || word == ']') && next == '(')) {
      return false;
    }
  }
  return has_plain_type(variable, file);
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
  if (unit.kind == Kind::kVariable) {
    return defines_object(unit, file) && !is_surely_constant(unit, file.syntax);
  }
  // A template's parameters would pass for values, so only a static data member is suspected.
  const bool may_be_member_data = unit.kind == Kind::kFunction && unit.body == 0 &&
                                  unit.qualified != unit.name && defines_object(unit, file);
  return unit.has_member_with_side_effects || may_be_member_data ||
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
  // For each name of such a template: where torch's text would have to stand to use it.
  std::vector<Index> usable_from(tokens.spellings.size(), kNoUnit);
  for (Index index = 0; index < units.size(); index = units[index].after_members) {
    const Unit& unit = units[index];
    const bool is_generic =
        std::any_of(&unit, units.data() + unit.after_members,
                    [](const Unit& part) { return part.has_template_parameters; });
    const bool is_std = unit.origin == Origin::kStandard && file.outline.scopes[unit.scope].is_std;
    if (is_generic && !is_std && unit.origin != Origin::kUser &&
        has_side_effects_once_instantiated(unit, file)) {
      Index& first = usable_from[file.syntax[file.after_namespaces(unit.qualified, unit)]];
      first = std::min(first, unit.qualified == unit.name ? unit.end : 0);
    }
  }
  for (Index place = 0; place < tokens.words.size(); ++place) {
    if (tokens.origins[place] == Origin::kTorch && place >= usable_from[tokens.words[place]]) {
      return true;
    }
  }
  return false;
}

}  // namespace torchext::lean
