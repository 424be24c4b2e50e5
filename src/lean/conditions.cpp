#include "lean/conditions.h"

#include <algorithm>

namespace torchext::lean {
namespace {

using Kind = Declaration::Kind;
using Trigger = Condition::Trigger;

bool is_specialisation(const Unit& unit, const Syntax& syntax) {
  return syntax[unit.name] != kOperator &&
         (syntax[unit.name + 1] == '<' || (unit.is_template() && syntax[unit.head - 2] == '<'));
}

struct Judge {
  const Unit& unit;
  const Outline& outline;
  const Syntax& syntax;
  const Declarers& declarers;

  bool says(Word word) const { return syntax.holds(unit.head, unit.name, word); }
  const Namespaces* namespace_at(Index place) const {
    return outline.namespaces_named(syntax[place]);
  }

  bool mentions(Index begin, Index end, std::initializer_list<Word> words) const {
    while (begin < end && std::find(words.begin(), words.end(), syntax[begin]) == words.end()) {
      ++begin;
    }
    return begin < end;
  }

  bool is_template_parameter(Word word) const {
    for (Index place = unit.begin; place < unit.head; ++place) {
      const Word last = syntax[place - 1];
      if (syntax[place] == word &&
          (is_name(last) || last == '.' || last == '>' || last == '*' || last == '&')) {
        return true;
      }
    }
    return false;
  }

  // Whether it can leave something in the object file, or run, though nothing names it.
  bool acts_unasked() const {
    const Index head_end = unit.body != 0 ? unit.body : unit.end;
    if (syntax.holds(unit.begin, head_end, kAttribute) || syntax.holds(unit.begin, head_end, '[')) {
      const Index tail = unit.parameters != 0 ? syntax.next(unit.parameters) : unit.name;
      if (mentions(unit.begin, unit.name, {kUsed, kConstructor, kDestructor}) ||
          (unit.kind == Kind::kFunction &&
           mentions(tail, head_end, {kUsed, kConstructor, kDestructor})) ||
          (!unit.is_template() && mentions(unit.begin, unit.name, {kGlobal}))) {
        return true;
      }
    }
    if (unit.has_static_data && !unit.is_template()) {
      return true;
    }
    const bool is_generic = unit.is_template() && syntax[unit.head - 2] != '<';
    if (is_generic || unit.parent != kNoUnit || says(kConstexpr)) {
      return false;
    }
    if (unit.kind == Kind::kVariable) {
      return !(says(kExtern) && syntax[unit.name + 1] == ';') && !is_plain_data();
    }
    if (unit.kind != Kind::kFunction || syntax[unit.end - 3] == '=') {
      return false;
    }
    const bool is_local = says(kInline) || says(kStatic) || says(kThreadLocal);
    return unit.body != 0 ? !is_local
                          : (is_local || says(kConst) || syntax[unit.parameters + 1] == kLiteral) &&
                                may_be_variable();
  }

  // As in `static Registrar name(argument);`
  bool may_be_variable() const {
    const Index end = syntax.next(unit.parameters) - 1;
    bool has_parameter =
        end == unit.parameters + 1 || syntax[unit.name] == kOperator || says('*') || says('&');
    for (Index place = unit.parameters + 1; place < end; place = syntax.next(place)) {
      const bool is_unnamed = (syntax[place] == '*' || syntax[place] == '&') &&
                              (place + 1 == end || syntax[place + 1] == ',' ||
                               (place == unit.parameters + 2 && says(kInline)));
      has_parameter =
          has_parameter || is_unnamed || syntax[place] == kConst ||
          (is_name(syntax[place]) && is_name(syntax[place + 1]) && syntax[place] != kNew);
    }
    return !has_parameter;
  }

  // A variable of a built-in or C type, whose initialiser calls nothing.
  bool is_plain_data() const {
    const Index type = unit.name - 1;
    if (!is_name(syntax[type]) || syntax[type] == kConst || syntax[type] == kAuto ||
        syntax[type - 1] == kScope) {
      return false;
    }
    const auto& declared = declarers[syntax[type]];
    const bool is_from_c = std::all_of(declared.begin(), declared.end(), [this](Index index) {
      const Unit& other = outline.units[index];
      return other.origin == Origin::kSystem && (other.scope == 0 || other.kind == Kind::kUsing);
    });
    for (Index place = unit.name + 1; place < unit.end; ++place) {
      const Word last = syntax[place - 1];
      const bool is_cast =
          last == '>' && (syntax[place - 2] == '*' ||
                          (syntax[place - 3] == '<' && syntax[place - 4] == kReinterpretCast));
      const bool assigns = (syntax[place] == '=' && place > unit.name + 1 && last != ']') ||
                           (syntax[place] == kOtherOperator && last != kLiteral) ||
                           (syntax[place] == '+' && last == '+');
      if (assigns || syntax[place] == kNew ||
          (syntax[place] == '(' && last != kSizeof && !is_cast &&
           (is_name(last) || last == '>' || last == ']' || last == '}'))) {
        return false;
      }
    }
    return is_from_c;
  }

  // The first name at `place` that is not a namespace's.
  Index after_namespaces(Index place) const {
    place += syntax[place] == kScope ? 1 : 0;
    while (is_name(syntax[place]) && namespace_at(place) != nullptr &&
           syntax[place + 1] == kScope) {
      place += 2;
    }
    return place;
  }

  // What the name at `place` may mean, if all of that is classes and enums; else nothing.
  std::vector<Index> types_named(Index place) const {
    std::vector<Index> types;
    if (!is_name(syntax[place]) || is_template_parameter(syntax[place])) {
      return types;
    }
    const Namespaces* qualifier = syntax[place - 1] == kScope ? namespace_at(place - 2) : nullptr;
    const Namespaces& visible =
        qualifier != nullptr ? *qualifier : outline.scopes[unit.scope].visible;
    for (const Index index : declarers[syntax[place]]) {
      const Unit& other = outline.units[index];
      if (visible[other.scope] || other.qualified != other.name) {
        if (!other.is_type()) {
          return {};
        }
        types.push_back(index);
      }
    }
    return types;
  }

  // The same for a whole parameter or template argument, such as `const c10::List<T>& list`.
  Condition needing_type_at(Index place, Trigger trigger) const {
    place = after_namespaces(place + (syntax[place] == kConst ? 1 : 0));
    const bool has_arguments = syntax[place + 1] == '<';
    Index after = has_arguments ? syntax.after_angles(place + 1) : place + 1;
    after += syntax[after] == kConst ? 1 : 0;
    if (after == 0 || syntax[after] == kScope || syntax[after] == '*' || syntax[after] == '(' ||
        syntax[after] == '{') {
      return {trigger};
    }
    const auto types = types_named(place);
    const bool is_deduced = has_arguments && syntax[place + 2] >= kFirstOtherName &&
                            syntax[place + 3] != kScope && is_template_parameter(syntax[place + 2]);
    const auto converts = [this](Index type) { return outline.units[type].converts; };
    return {trigger, types, !is_deduced && std::any_of(types.begin(), types.end(), converts)};
  }

  Condition needing_a_parameters_type(Trigger trigger) const {
    Condition best{trigger};
    const Index end = syntax.next(unit.parameters) - 1;
    for (Index place = unit.parameters + 1;
         place < end && !syntax.holds(unit.parameters + 1, end, '=');
         place = syntax.after_argument(place, end)) {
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
    condition.templates.erase(
        std::remove_if(condition.templates.begin(), condition.templates.end(), is_elsewhere),
        condition.templates.end());
    return condition;
  }

  // A::B::name, where A is a class.
  Condition for_member_outside_its_class(Index owner) const {
    const Word name = syntax[unit.name];
    const bool is_special =
        name == kOperator || unit.kind == Kind::kVariable || mentions(owner, unit.name, {name});
    return {is_special ? Trigger::kAlways : Trigger::kMemberName, types_named(owner)};
  }

  // It guards a type's layout, which matters only to a program that has the type.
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
    if (unit.origin != Origin::kTorch || unit.kind == Kind::kNotUnderstood || acts_unasked()) {
      return {};
    }
    if (unit.parent != kNoUnit) {
      return {Trigger::kMemberName};
    }
    if (const Index owner = after_namespaces(unit.qualified); owner < unit.name) {
      return for_member_outside_its_class(owner);
    }
    if (is_specialisation(unit, syntax)) {
      return for_specialisation();
    }
    if (unit.qualified != unit.name) {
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

Declarers declarers_of(const Outline& outline, const Syntax& syntax, std::size_t word_count) {
  Declarers declarers(word_count);
  for (Index index = 0; index < outline.units.size(); index = outline.units[index].after_members) {
    const Unit& unit = outline.units[index];
    const bool is_member = unit.qualified != unit.name && !unit.is_type();
    if (unit.kind == Kind::kNotUnderstood || is_member || is_specialisation(unit, syntax)) {
      continue;
    }
    declarers[syntax[unit.name]].push_back(index);
    const bool is_plain_enum = unit.kind == Kind::kEnum && unit.body != 0 &&
                               !syntax.holds(unit.head, unit.name, kClass) &&
                               !syntax.holds(unit.head, unit.name, kStruct);
    for (Index place = unit.body; is_plain_enum && place + 1 < syntax.next(unit.body); ++place) {
      if ((syntax[place] == '{' || syntax[place] == ',') && is_name(syntax[place + 1])) {
        declarers[syntax[place + 1]].push_back(index);
      }
    }
  }
  return declarers;
}

Condition condition_of(const Unit& unit, const Outline& outline, const Syntax& syntax,
                       const Declarers& declarers) {
  return Judge{unit, outline, syntax, declarers}.run();
}

}  // namespace torchext::lean
