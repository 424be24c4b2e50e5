#include "compile/lean/objects.h"

#include <algorithm>

namespace torchext::lean {
namespace {

bool names_only_types(Index place, const Unit& unit, const File& file) {
  const auto meanings = file.candidates_for(place, unit);
  const auto is_type = [&](Index index) {
    const Unit& other = file.outline.units[index];
    const bool is_deduction_guide = other.kind == Kind::kFunction && other.is_template() &&
                                    file.syntax.after_attributes(other.head) == other.name;
    return other.kind == Kind::kAlias || is_deduction_guide ||
           (file.syntax.has_top_level(other.begin, other.end, kTypedef) &&
            !file.syntax.has_top_level(other.begin, other.end, kEnum)) ||
           (other.is_type() && file.syntax[other.name] == file.syntax[place]);
  };
  // A using-declaration of a namespace's member means what one of its namesakes does.
  const auto& namesakes = file.declarers[file.syntax[place]];
  const auto is_type_or_import = [&](Index index) {
    const Unit& other = file.outline.units[index];
    return is_type(index) ||
           (other.kind == Kind::kUsing &&
            (file.syntax[other.name - 2] == kUsing ||
             file.is_namespace(other.name - 2, file.outline.scopes[other.scope].visible)));
  };
  return !meanings.empty() && (std::ranges::all_of(meanings, is_type) ||
                               (std::ranges::any_of(namesakes, is_type) &&
                                std::ranges::all_of(namesakes, is_type_or_import)));
}

// Whether no expression can start at `place`: `const T`, `int`, `T name`, or a known type's name.
bool is_surely_parameter(Index place, const Unit& unit, const File& file) {
  const Syntax& syntax = file.syntax;
  const TokenId first = syntax[place];
  if (first == kConst || first == kVolatile || first == kStruct || first == kClass ||
      first == kEnum || first == '.') {
    return first != '.' || syntax[place + 1] == '.';
  }
  if (first == kTypename) {
    const Index end = syntax.after_argument(place, syntax.next(unit.parameters) - 1);
    return !syntax.has_top_level(place, end, '(') && !syntax.has_top_level(place, end, '{');
  }
  const Index name = file.after_namespaces(place, unit);
  const Index after = syntax[name + 1] == '<' ? syntax.after_angles(name + 1) : name + 1;
  const TokenId next = syntax[after];
  if (after == 0 || next == '(' || next == '{' || next == kScope) {
    return false;
  }
  const bool is_named =
      after == name + 1 && is_identifier(next) &&
      (syntax[after + 1] == ',' || syntax[after + 1] == ')' || syntax[after + 1] == '=');
  return first == kBuiltInType || first == kVoid ||
         (is_identifier(syntax[name]) && (is_named || is_type_parameter(first, unit, syntax) ||
                                          names_only_types(name, unit, file)));
}

// A built-in type, a pointer, or a type of a C library: none has a constructor or an operator.
bool has_plain_type(const Unit& variable, const File& file) {
  const Index type = variable.qualified - 1;
  const auto meanings = file.candidates_for(type, variable);
  const auto is_from_c = [&](Index index) {
    const Unit& unit = file.outline.units[index];
    return unit.origin == Origin::kSystem && unit.has_linkage && unit.scope == kGlobalNamespace;
  };
  return file.syntax[type] == kBuiltInType || file.syntax[type] == '*' ||
         (!meanings.empty() && std::ranges::all_of(meanings, is_from_c));
}

}  // namespace

bool is_type_parameter(TokenId token, const Unit& unit, const Syntax& syntax) {
  for (Index place = unit.begin; place < unit.head; ++place) {
    const TokenId key = syntax[syntax[place - 1] == '.' ? place - 4 : place - 1];
    if (syntax[place] == token && (key == kClass || key == kTypename)) {
      return true;
    }
  }
  return false;
}

bool may_be_object(const Unit& unit, const File& file) {
  const Syntax& syntax = file.syntax;
  const Index end = syntax.next(unit.parameters) - 1;
  const TokenId follower = syntax[syntax.after_attributes(end + 1)];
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
    const TokenId token = syntax[place];
    const TokenId next = syntax[place + 1];
    if (token == kSizeof && next == '(') {
      place = syntax.next(place + 1) - 1;
    } else if (token == kReinterpretCast && syntax.after_angles(place + 1) != 0) {
      place = syntax.after_angles(place + 1) - 1;
    } else if (is_name(token)) {
      const auto meanings = file.candidates_for(place, variable);
      if (meanings.empty() || !std::ranges::all_of(meanings, is_plain) || next == '(' ||
          next == '<' || next == '.' || next == kArrow || next == kOtherOperator) {
        return false;
      }
    } else if (token == '=' || token == '[' || (token == '*' && syntax[place - 1] != kLiteral) ||
               (token == kOtherOperator && syntax[place - 1] != kLiteral) ||
               (token == '+' && next == '+') || ((token == ')' || token == ']') && next == '(')) {
      return false;
    }
  }
  return has_plain_type(variable, file);
}

}  // namespace torchext::lean
