#include "compile/lean/declarers.h"

#include <algorithm>

namespace torchext::lean {
namespace {

void add_every_name(const Unit& unit, Index index, const Syntax& syntax, Declarers& declarers) {
  const bool has_enumerators = syntax.has_top_level(unit.begin, unit.end, kEnum);
  const bool imports = syntax[unit.begin] == kUsing;
  for (Index place = unit.begin; place < unit.end;) {
    const TokenId token = syntax[place];
    const TokenId last = syntax[place - 1];
    const TokenId next = syntax[place + 1];
    const bool is_declarator = next != kScope && next != '*' && next != '&' &&
                               !is_identifier(next) && (imports || last != kScope);
    auto& known = declarers[token];
    if (is_identifier(token) && (is_declarator || is_class_key(last) || last == kEnum) &&
        (known.empty() || known.back() != index)) {
      known.push_back(index);
    }
    const bool is_inner_scope =
        (token == '{' && !has_enumerators) ||
        (token == '(' && last == ')' && syntax[syntax.opening(place - 1) + 1] == '*');
    place = is_inner_scope ? syntax.next(place) : place + 1;
  }
}

void add_enumerators(const Unit& unit, Index index, const Syntax& syntax, Declarers& declarers) {
  if (unit.body == 0 || syntax.has_top_level(unit.head, unit.name, kClass) ||
      syntax.has_top_level(unit.head, unit.name, kStruct)) {
    return;
  }
  for (Index place = unit.body; place + 1 < syntax.next(unit.body); ++place) {
    if ((syntax[place] == '{' || syntax[place] == ',') && is_name(syntax[place + 1])) {
      declarers[syntax[place + 1]].push_back(index);
    }
  }
}

// `struct X* member;` declares X in the unit's namespace, if it is the first to mention X.
void add_elaborated_types(const Unit& unit, Index index, const Outline& outline,
                          const Syntax& syntax, Declarers& declarers) {
  const Index end = unit.kind == Kind::kFunction && unit.body != 0 ? unit.body : unit.end;
  for (Index place = unit.head + 1; place < end; ++place) {
    const TokenId key = syntax[place - 1];
    const TokenId next = syntax[place + 1];
    const bool is_mention = next == '*' || next == '&' || (is_identifier(next) && next != kFinal) ||
                            (key != kClass && (next == ',' || next == '>' || next == ')'));
    auto& known = declarers[syntax[place]];
    if (is_class_key(key) && is_identifier(syntax[place]) && is_mention &&
        !std::ranges::any_of(
            known, [&](Index other) { return outline.units[other].scope == unit.scope; })) {
      known.push_back(index);
    }
  }
}

}  // namespace

bool declares_no_name(const Unit& unit, const Syntax& syntax) {
  const TokenId first = syntax[unit.begin];
  const TokenId second = syntax[unit.begin + 1];
  return first == kStaticAssert || first == kNamespace || second == kNamespace ||
         (first == kTemplate && second != '<') || (first == kExtern && second == kTemplate);
}

bool is_specialisation(const Declaration& declaration, const Syntax& syntax) {
  return syntax[declaration.name] != kOperator &&
         (syntax[declaration.name + 1] == '<' ||
          (declaration.is_template() && syntax[declaration.head - 2] == '<'));
}

Declarers declarers_of(const Outline& outline, const Syntax& syntax, std::size_t id_count) {
  Declarers declarers(id_count);
  for (Index index = 0; index < outline.units.size(); index = outline.units[index].after_members) {
    const Unit& unit = outline.units[index];
    if (unit.kind == Kind::kNotUnderstood) {
      if (!declares_no_name(unit, syntax)) {
        add_every_name(unit, index, syntax, declarers);
      }
    } else if ((unit.qualified == unit.name || unit.is_type()) &&
               !is_specialisation(unit, syntax)) {
      declarers[syntax[unit.name]].push_back(index);
      if (unit.kind == Kind::kEnum) {
        add_enumerators(unit, index, syntax, declarers);
      }
    }
    if (unit.origin == Origin::kTorch) {
      add_elaborated_types(unit, index, outline, syntax, declarers);
    }
  }
  return declarers;
}

bool File::is_namespace(Index place, const Namespaces& visible) const {
  const TokenId token = syntax[place];
  if (outline.namespaces_named(token) == nullptr || outline.may_name_inner_type[token]) {
    return false;
  }
  const Namespaces* qualifier =
      syntax[place - 1] == kScope ? outline.namespaces_named(syntax[place - 2]) : nullptr;
  return std::none_of(declarers[token].begin(), declarers[token].end(), [&](Index index) {
    const Unit& other = outline.units[index];
    return other.kind != Kind::kFunction && other.kind != Kind::kVariable &&
           (qualifier != nullptr ? *qualifier : visible)[other.scope];
  });
}

Index File::after_namespaces(Index place, const Unit& unit) const {
  place += syntax[place] == kScope ? 1 : 0;
  while (syntax[place + 1] == kScope && is_namespace(place, outline.scopes[unit.scope].visible)) {
    place += 2;
  }
  return place;
}

std::vector<Index> File::candidates_for(Index place, const Unit& unit) const {
  const Namespaces* qualifier =
      syntax[place - 1] == kScope ? outline.namespaces_named(syntax[place - 2]) : nullptr;
  const Namespaces& visible =
      qualifier != nullptr ? *qualifier : outline.scopes[unit.scope].visible;
  std::vector<Index> meanings;
  for (const Index index : declarers[syntax[place]]) {
    const Unit& other = outline.units[index];
    if (visible[other.scope] || other.qualified != other.name) {
      meanings.push_back(index);
    }
  }
  return meanings;
}

}  // namespace torchext::lean
