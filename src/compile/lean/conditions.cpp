#include "compile/lean/conditions.h"

#include <algorithm>
#include "compile/lean/side_effects.h"

namespace torchext::lean {
namespace {

struct ConditionReader {
  const Unit& unit;
  const File& file;
  const Outline& outline = file.outline;
  const Syntax& syntax = file.syntax;

  bool is_template_parameter(TokenId token) const {
    for (Index place = unit.begin; place < unit.head; ++place) {
      const TokenId last = syntax[place - 1];
      if (syntax[place] == token &&
          (is_name(last) || last == '.' || last == '>' || last == '*' || last == '&')) {
        return true;
      }
    }
    return false;
  }

  // What the name at `place` may mean, if all of that is classes and enums; else nothing.
  std::vector<Index> types_named(Index place) const {
    if (!is_name(syntax[place]) || is_template_parameter(syntax[place])) {
      return {};
    }
    const auto meanings = file.candidates_for(place, unit);
    const bool are_types = std::ranges::all_of(meanings, [&](Index index) {
      const Unit& meaning = outline.units[index];
      return meaning.is_type() && syntax[meaning.name] == syntax[place];  // and no enumerator
    });
    return are_types ? meanings : std::vector<Index>();
  }

  // The same for a whole parameter or template argument, such as `const c10::List<T>& list`.
  Condition needing_type_at(Index place, Trigger trigger) const {
    bool is_const = syntax[place] == kConst;
    place = file.after_namespaces(place + (is_const ? 1 : 0), unit);
    const bool has_arguments = syntax[place + 1] == '<';
    Index after = has_arguments ? syntax.after_angles(place + 1) : place + 1;
    for (; after != 0 && (syntax[after] == kConst || syntax[after] == kVolatile); ++after) {
      is_const = true;
    }
    const bool is_reference = syntax[after] == '&';
    const TokenId next = syntax[after + (is_reference ? 1 : 0)];
    const Index last = after + (is_reference ? (next == '&' ? 2 : 1) : 0);
    const TokenId follower = syntax[last + (is_identifier(syntax[last]) ? 1 : 0)];
    const bool is_plain = follower == ',' || follower == ')' || follower == '>';
    if (after == 0 || !is_plain) {
      return {trigger};
    }
    // No conversion gives an lvalue, or a type whose template arguments must be deduced.
    const bool needs_lvalue = is_reference && !is_const && next != '&';
    const bool is_deduced = syntax[unit.name] == kOperator && has_arguments &&
                            is_identifier(syntax[place + 2]) &&
                            (syntax[place + 3] == ',' || syntax[place + 3] == '>') &&
                            is_template_parameter(syntax[place + 2]);
    const auto types = types_named(place);
    // A specialisation may have other constructors than its template.
    const bool converts = has_arguments || std::ranges::any_of(types, [this](Index type) {
                            return outline.units[type].converts;
                          });
    return {trigger, types, converts && !needs_lvalue && !is_deduced};
  }

  Condition needing_a_parameters_type(Trigger trigger) const {
    const Index end = syntax.next(unit.parameters) - 1;
    // The right side of += may be a braced list, which initialises a type that nothing names.
    const bool assigns =
        syntax[unit.name] == kOperator &&
        (syntax[unit.parameters - 1] == '=' ||
         (syntax[unit.name + 1] == '>' && syntax[unit.name + 2] == kOtherOperator));
    Condition best{trigger};
    for (Index place = unit.parameters + 1;
         place < end && !syntax.has_top_level(unit.parameters + 1, end, '=');
         place = assigns ? end : syntax.after_argument(place, end)) {
      Condition next = needing_type_at(place, trigger);
      if (!next.types.empty() && outline.units[next.types[0]].origin == Origin::kTorch &&
          (best.types.empty() || best.type_converts)) {
        best = std::move(next);
      }
    }
    return best;
  }

  Condition for_specialisation() const {
    Condition condition = syntax[unit.name + 1] == '<'
                              ? needing_type_at(unit.name + 2, Trigger::kAnyMention)
                              : Condition{Trigger::kAnyMention};
    condition.templates = types_named(unit.name);
    // Only its own namespace's template, not one of that name further out.
    const auto is_elsewhere = [this](Index type) {
      return unit.qualified == unit.name && outline.units[type].scope != unit.scope;
    };
    std::erase_if(condition.templates, is_elsewhere);
    return condition;
  }

  // A::B::name, where A is a class.
  Condition for_member_outside_its_class(Index owner) const {
    const TokenId name = syntax[unit.name];
    const bool is_special = name == kOperator || unit.kind == Kind::kVariable ||
                            syntax.mentions(owner, unit.name, name);
    return {is_special ? Trigger::kAlways : Trigger::kMemberName,
            types_named(owner),
            false,
            {},
            syntax[owner]};
  }

  // A static_assert guards a type's layout, which matters only to a program that has the type.
  Condition for_assertion() const {
    for (Index place = unit.begin; place < unit.end; ++place) {
      if (auto types = types_named(place);
          !types.empty() && outline.units[types[0]].origin == Origin::kTorch) {
        return {Trigger::kAlways, std::move(types)};
      }
    }
    return {};
  }

  Condition run() const {
    if (unit.origin == Origin::kTorch && syntax[unit.begin] == kStaticAssert) {
      return for_assertion();
    }
    if (unit.origin != Origin::kTorch || unit.kind == Kind::kNotUnderstood ||
        has_side_effects(unit, file)) {
      return {};
    }
    if (unit.parent != kNoUnit) {
      return {Trigger::kMemberName, {}, false, {}, syntax[outline.outermost(unit).name]};
    }
    if (const Index owner = file.after_namespaces(unit.qualified, unit); owner < unit.name) {
      return for_member_outside_its_class(owner);
    }
    if (is_specialisation(unit, syntax)) {
      return for_specialisation();
    }
    // A function with C linkage is one function in whichever namespaces declare it.
    const bool binds_its_name = unit.has_linkage && !unit.is_type() &&
                                (unit.body != 0 || syntax.has_top_level(unit.name, unit.end, kAsm));
    if (unit.qualified != unit.name || binds_its_name) {
      return {syntax[unit.name] == kOperator ? Trigger::kAlways : Trigger::kAnyMention};
    }
    if (unit.kind != Kind::kFunction) {
      return {Trigger::kLookup};
    }
    if (syntax[unit.name] == kOperator && syntax[unit.name + 1] == kLiteral) {
      return {Trigger::kLiteralSuffix};
    }
    return needing_a_parameters_type(syntax[unit.name] == kOperator ? Trigger::kNamespaceInUse
                                                                    : Trigger::kLookupOrCall);
  }
};

}  // namespace

Condition condition_of(const Unit& unit, const File& file) {
  return ConditionReader{unit, file}.run();
}

}  // namespace torchext::lean
