#include "lean/reach.h"

#include <algorithm>

#include "lean/conditions.h"
#include "lean/viewpoint.h"

namespace torchext::lean {
namespace {

using Trigger = Condition::Trigger;

// How kept text uses a word.
struct Uses {
  bool names_class = false, names_system_class = false;
  bool at_all = false;
  bool as_member = false;
  bool in_call = false;
  // The standard library calls with values that it was given, never with {} or a default.
  bool in_call_from_std = false;
  const Unit* is_imported_in = nullptr;  // the latest unit with such as `using std::swap;`
  const Unit* is_variable_in = nullptr;  // the latest unit that declares a variable of this name
};

class Reach {
 public:
  Reach(const Tokens& tokens, const Syntax& syntax, const Outline& outline)
      : syntax_(syntax),
        outline_(outline),
        declarers_(declarers_of(outline, syntax, tokens.spellings.size())),
        uses_(tokens.spellings.size()),
        is_looked_up_(outline.units.size()),
        is_kept_(outline.units.size()),
        is_for_parameters_(outline.units.size()) {
    conditions_.reserve(outline.units.size());
    for (const Unit& unit : outline.units) {
      conditions_.push_back(condition_of(unit, outline, syntax, declarers_));
      if (unit.kind == Declaration::Kind::kClass) {
        uses_[syntax[unit.name]].names_class = true;
        uses_[syntax[unit.name]].names_system_class |=
            unit.origin == Origin::kSystem && !unit.is_template() && unit.parent == kNoUnit;
      }
    }
    // Range-for and structured bindings call these without naming them.
    for (const Word word : {kBegin, kEndFunction, kGet}) {
      uses_[word].at_all = uses_[word].as_member = uses_[word].in_call_from_std = true;
    }
    for (const Word word : tokens.in_pragmas) {
      uses_[word].at_all = uses_[word].as_member = uses_[word].in_call = true;
      look_up(word, Namespaces().set());
    }
  }

  std::vector<bool> run() {
    for (Index index = 0; index < outline_.units.size(); ++index) {
      if (outline_.units[index].origin == Origin::kUser) {
        keep(index);
      }
    }
    known_to_user_ = ever_visible_ | outline_.visible_from(looked_into_);
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      // Backwards, since code mostly uses what stands before it.
      for (Index index = outline_.units.size(); index-- > 0;) {
        if (!is_kept_[index] && is_needed(index)) {
          keep(index);
          has_grown = true;
        }
      }
    }
    return is_kept_;
  }

 private:
  bool has_one_of(const std::vector<Index>& units) const {
    return units.empty() ||
           std::any_of(units.begin(), units.end(), [this](Index unit) { return is_kept_[unit]; });
  }

  bool is_needed(Index index) const {
    const Unit& unit = outline_.units[index];
    const auto& [trigger, types, type_converts, templates] = conditions_[index];
    if (unit.parent != kNoUnit && !is_kept_[unit.parent]) {
      return false;
    }
    const Uses& uses = uses_[syntax_[unit.name]];
    const Namespace own = unit.scope;
    const bool has_its_type = has_one_of(types) && has_one_of(templates);
    switch (trigger) {
      case Trigger::kLookup:
        // A using-declaration can bring a function into a namespace where a call finds it.
        return is_looked_up_[index] ||
               (unit.kind == Declaration::Kind::kUsing && with_types_[own] &&
                (uses.in_call || uses.in_call_from_std));
      case Trigger::kLookupOrCall:
        return is_looked_up_[index] ||
               (with_types_[own] &&
                (uses.in_call || (uses.in_call_from_std && (has_its_type || type_converts))));
      case Trigger::kNamespaceInUse:
        return has_its_type ? is_looked_up_[index] || with_types_[own] || ever_visible_[own]
                            : (type_converts || user_converts_to_any_) && known_to_user_[own];
      case Trigger::kLiteralSuffix:
        return uses_[syntax_[unit.name + 2]].at_all;
      case Trigger::kMemberName:
        return has_its_type && uses.as_member;
      case Trigger::kAnyMention:
        return has_its_type && uses.at_all;
      default:
        return has_its_type;
    }
  }

  void keep(Index index) {
    is_kept_[index] = true;
    const Unit& unit = outline_.units[index];
    if (unit.origin != Origin::kTorch ||
        (unit.body != 0 && unit.kind != Declaration::Kind::kFunction)) {
      with_types_.set(unit.scope);
    }
    reading_ = &unit;
    const Viewpoint viewpoint = viewpoint_of(unit, outline_, syntax_);
    ever_visible_ |= viewpoint.visible;
    Index place = unit.begin;
    for (Index member = index + 1; member < unit.after_members;
         member = outline_.units[member].after_members) {
      read(unit, place, outline_.units[member].begin, viewpoint);
      place = outline_.units[member].end;
    }
    read(unit, place, unit.end, viewpoint);
  }

  void read(const Unit& unit, Index begin, Index end, const Viewpoint& viewpoint) {
    // The name of a function or forward declaration is no use of its namesakes, unless this is a
    // specialisation or acts unasked.
    const Trigger trigger = conditions_[&unit - outline_.units.data()].trigger;
    const bool declares_only = (unit.kind == Declaration::Kind::kFunction ||
                                (unit.kind == Declaration::Kind::kClass && unit.body == 0)) &&
                               unit.origin != Origin::kUser && unit.qualified == unit.name &&
                               trigger != Trigger::kAnyMention &&
                               (trigger != Trigger::kAlways || unit.origin != Origin::kTorch);
    bool in_virtual = false;
    Index end_of_parameters = 0;
    Index end_of_block = 0;
    Index end_of_enum = 0;
    for (Index place = begin; place < end; ++place) {
      const Word word = syntax_[place];
      in_virtual = word == kVirtual || (in_virtual && word != ';' && word != '{');
      if (word == '{' && place >= end_of_block && (place != unit.body || !unit.is_type())) {
        end_of_block = syntax_.next(place);
      } else if (word == '(' && place >= std::max(end_of_block, end_of_parameters) &&
                 (place == unit.parameters || unit.is_type()) && syntax_[place - 1] != kDecltype) {
        end_of_parameters = syntax_.next(place);
      }
      end_of_enum = word == kEnum ? syntax_.next(syntax_.declaration_at(place).body) : end_of_enum;
      if (place < end_of_enum && (syntax_[place - 1] == '{' || syntax_[place - 1] == ',') &&
          (syntax_[place + 1] == ',' || syntax_[place + 1] == '=' || syntax_[place + 1] == '}') &&
          unit.origin != Origin::kUser) {
        continue;
      }
      user_converts_to_any_ |=
          word == kOperator && unit.origin == Origin::kUser && is_name(syntax_[place + 1]);
      if (word == kFriend && unit.origin == Origin::kTorch) {
        place = befriend(place);
      } else if (is_name(word)) {
        uses_[word].at_all |= !declares_only || place != unit.name;
        uses_[word].as_member |= in_virtual;  // An override need not say that it is one.
        if (unit.origin != Origin::kUser && may_declare_variable(place)) {
          uses_[word].is_variable_in = &unit;
        }
        if (!declares_only || place != unit.name) {
          const bool is_parameter =
              is_for_parameters_[&unit - outline_.units.data()] ||
              (place < end_of_parameters && !viewpoint.is_generic &&
               unit.origin == Origin::kTorch && is_behind_pointer(place, end_of_parameters));
          use(place, viewpoint, is_parameter ? place : kNoUnit);
        }
      }
    }
  }

  // `friend class A::B;` needs no more than B's first declaration. Returns the last token that it
  // took.
  Index befriend(Index place) {
    Index name = place + 2;
    while (outline_.namespaces_named(syntax_[name]) != nullptr && syntax_[name + 1] == kScope) {
      name += 2;
    }
    if ((syntax_[place + 1] != kClass && syntax_[place + 1] != kStruct) ||
        syntax_[name + 1] != ';') {
      return place;
    }
    Namespaces is_declared;
    uses_[syntax_[name]].as_member = true;
    for (const Index index : declarers_[syntax_[name]]) {
      const Unit& other = outline_.units[index];
      if (other.begin < place && !is_declared[other.scope]) {
        is_declared.set(other.scope);
        is_looked_up_[index] = true;
      }
    }
    return name;
  }

  // `T*`, `T&`, `shared_ptr<T>` or a callback's `const T&`. As a parameter it hands T to nobody,
  // and nothing can be converted to it, so a class that is still incomplete can stay so.
  bool is_behind_pointer(Index place, Index end_of_parameters) const {
    Index lead = place - 1;
    while (syntax_[lead] == kScope) {
      lead -= 2;
    }
    const Word next = syntax_[place + 1];
    const bool is_in_callback =
        syntax_[lead - 1] == '(' && syntax_.next(lead - 1) != end_of_parameters;
    return next == '*' ||
           (next == '&' && syntax_[place + 2] != '&' &&
            (syntax_[lead] != kConst || is_in_callback)) ||
           (next == '>' && syntax_[lead] == '<' && syntax_[lead - 1] == kSharedPtr);
  }

  // As in `const Range& range)`. Headers name many a variable after one of torch's functions.
  bool may_declare_variable(Index place) const {
    const Word next = syntax_[place + 1];
    if (next != ',' && next != ')' && next != '=' && next != ';') {
      return false;
    }
    Index type = place - 1;
    while (syntax_[type] == '&' || syntax_[type] == '*') {
      --type;
    }
    return syntax_[type] == '>' ||
           (is_name(syntax_[type]) && syntax_[type] != kReturn && syntax_[type] != kUsing);
  }

  // A member hides the functions of every namespace.
  bool is_own_member(Word word, Index place, const Unit& unit) const {
    const Index index = &unit - outline_.units.data();
    const auto has_it = [&](Index type) { return outline_.members.count({type, word}) != 0; };
    if (unit.parent != kNoUnit && has_it(unit.parent)) {
      return true;
    }
    const auto& owners = conditions_[index].types;
    const bool is_outside_its_class = unit.kind == Declaration::Kind::kFunction &&
                                      unit.qualified != unit.name && syntax_[unit.name + 1] == '(';
    return place > unit.name &&
           (is_outside_its_class ? std::any_of(owners.begin(), owners.end(), has_it)
                                 : place > unit.body && has_it(index));
  }

  void use(Index place, const Viewpoint& viewpoint, Index horizon) {
    const Word word = syntax_[place];
    const Index lead = place - (syntax_[place - 1] == kTemplate ? 2 : 1);
    const Word next = syntax_[place + 1];
    Uses& uses = uses_[word];
    if (syntax_[lead] == kScope) {
      const Namespaces* qualifier = outline_.namespaces_named(syntax_[lead - 1]);
      const Uses& lead_uses = uses_[syntax_[lead - 1]];
      const bool is_no_torch_class =
          (qualifier != nullptr && (*qualifier & outline_.with_library_text).any() &&
           !lead_uses.names_class) ||
          (viewpoint.is_std && lead_uses.names_system_class);
      uses.as_member |= !is_no_torch_class || viewpoint.unit->origin == Origin::kUser;
      uses.is_imported_in = next == ';' ? viewpoint.unit : uses.is_imported_in;
      // `return ::name` and `Class::name` look alike.
      look_up(word, qualifier != nullptr ? *qualifier : outline_.scopes[kGlobalNamespace].visible,
              true, horizon);
      return;
    }
    // -> also starts a trailing return type.
    const bool is_member = syntax_[lead] == '.'
                               ? syntax_[lead - 1] != '.'
                               : syntax_[lead] == kArrow && next == '(' &&
                                     syntax_[place + 2] != '*' && syntax_[place + 2] != '&';
    uses.as_member |= syntax_[lead] == '.' || syntax_[lead] == kArrow ||
                      (viewpoint.sees_members && !viewpoint.is_std);
    if (is_member && next != kScope) {
      return;
    }
    const bool may_be_call = next == '(' || next == '<';
    const bool is_hidden = !declarers_[word].empty() && uses.is_imported_in != viewpoint.unit &&
                           is_own_member(word, place, *viewpoint.unit);
    look_up(word, viewpoint.visible,
            !is_hidden && (may_be_call || uses.is_variable_in != viewpoint.unit), horizon);
    if (may_be_call && !is_hidden && syntax_[place + 2] != ')') {
      (viewpoint.is_std ? uses.in_call_from_std : uses.in_call) = true;
    }
  }

  // Classes that are defined after `horizon` are left out.
  void look_up(Word word, const Namespaces& visible, bool may_be_function = true,
               Index horizon = kNoUnit) {
    auto& waiting = declarers_[word];
    const auto is_found = [&](Index index) {
      const Unit& unit = outline_.units[index];
      const bool is_too_late = unit.kind == Declaration::Kind::kClass && unit.begin > horizon;
      const bool found = &unit != reading_ && visible[unit.scope] && !is_too_late &&
                         (may_be_function || unit.kind != Declaration::Kind::kFunction);
      if (found && unit.kind == Declaration::Kind::kUsing && unit.origin == Origin::kTorch) {
        // It passes the horizon on, until something looks through it without one.
        is_for_parameters_[index] = horizon != kNoUnit;
        is_kept_[index] = is_kept_[index] && horizon != kNoUnit;
        is_looked_up_[index] = true;
        looked_into_.set(unit.scope);
        return horizon == kNoUnit;
      }
      is_looked_up_[index] = is_looked_up_[index] || found;
      looked_into_[unit.scope] = looked_into_[unit.scope] || found;
      with_types_[unit.scope] = with_types_[unit.scope] || (found && unit.is_type());
      return found;
    };
    waiting.erase(std::remove_if(waiting.begin(), waiting.end(), is_found), waiting.end());
  }

  const Syntax& syntax_;
  const Outline& outline_;
  Declarers declarers_;  // those that have not been looked up yet
  std::vector<Condition> conditions_;
  std::vector<Uses> uses_;
  std::vector<bool> is_looked_up_, is_kept_, is_for_parameters_;
  bool user_converts_to_any_ = false;  // as `template <class T> operator T()` does
  const Unit* reading_ = nullptr;
  Namespaces with_types_;  // where a call's arguments can lead the lookup
  Namespaces ever_visible_, looked_into_;
  Namespaces known_to_user_;  // the user's text sees into it, or names something of it
};

}  // namespace

std::vector<bool> reachable_units(const Tokens& tokens, const Syntax& syntax,
                                  const Outline& outline) {
  return Reach(tokens, syntax, outline).run();
}

}  // namespace torchext::lean
