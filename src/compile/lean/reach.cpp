// The fixed point of prune.h: reading a kept unit records how it uses each name, and that may meet
// the condition of another unit.

#include "compile/lean/reach.h"

#include <algorithm>
#include "compile/lean/conditions.h"
#include "compile/lean/lookup_context.h"

namespace torchext::lean {
namespace {

// How kept text uses a name.
struct Uses {
  bool names_standard_class = false;
  bool is_specialised = false;
  bool at_all = false;
  bool as_member = false;
  bool in_call = false;
  // f({1}) and f<T>(x) may reach a parameter whose type nothing names.
  bool in_call_with_any_type = false;
  bool in_explicit_instantiation = false;
  const Unit* is_imported_in = nullptr;  // the latest unit with such as `using std::swap;`
};

class Reachability {
 public:
  Reachability(const Tokens& tokens, const File& file, const Roots& roots)
      : file_(file),
        syntax_(file.syntax),
        outline_(file.outline),
        spellings_(tokens.spellings),
        waiting_(file.declarers),
        uses_(tokens.spellings.size()),
        is_looked_up_(outline_.units.size()),
        is_kept_(outline_.units.size()) {
    conditions_.reserve(outline_.units.size());
    for (const Unit& unit : outline_.units) {
      conditions_.push_back(condition_of(unit, file));
      if (unit.kind == Kind::kClass) {
        Uses& uses = uses_[syntax_[unit.name]];
        uses.is_specialised |= is_specialisation(unit, syntax_);
        uses.names_standard_class |=
            unit.origin == Origin::kStandard && !unit.is_template() && unit.parent == kNoUnit;
      }
    }
    for (const TokenId token : tokens.implicitly_called) {
      uses_[token].at_all = uses_[token].as_member = uses_[token].in_call = true;
    }
    for (const TokenId token : tokens.in_pragmas) {
      uses_[token].at_all = uses_[token].as_member = uses_[token].in_call_with_any_type = true;
      look_up(token, Namespaces().set());
    }
    for (const TokenId token : roots.names) {
      uses_[token].at_all = uses_[token].as_member = true;
      look_up(token, roots.namespaces);
    }
    for (const Index index : roots.units) {
      keep(index);
    }
  }

  std::vector<bool> run() {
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
           std::ranges::any_of(units, [this](Index unit) { return is_kept_[unit]; });
  }

  bool is_needed(Index index) const {
    const Unit& unit = outline_.units[index];
    const auto& [trigger, types, type_converts, templates, owner] = conditions_[index];
    if (unit.parent != kNoUnit && !is_kept_[unit.parent]) {
      return false;
    }
    const Uses& uses = uses_[syntax_[unit.name]];
    const bool has_its_type = has_one_of(types) && has_one_of(templates);
    const bool may_be_viable = has_its_type || type_converts || converts_to_any_type_;
    const bool may_be_associated = may_be_associated_[unit.scope];
    switch (trigger) {
      case Trigger::kLookup:
        // A using-declaration can bring a function into a namespace where a call finds it.
        return is_looked_up_[index] || (unit.kind == Kind::kUsing && may_be_associated &&
                                        (uses.in_call || uses.in_call_with_any_type));
      case Trigger::kLookupOrCall:
        return is_looked_up_[index] || (may_be_associated && (uses.in_call_with_any_type ||
                                                              (uses.in_call && may_be_viable)));
      case Trigger::kNamespaceInUse:
        return may_be_viable &&
               (is_looked_up_[index] || may_be_associated || ever_visible_[unit.scope]);
      case Trigger::kLiteralSuffix:
        // Only a suffix that starts with _ is a token of its own.
        return uses_[syntax_[unit.name + 2]].at_all ||
               spellings_[syntax_[unit.name + 2]].substr(0, 1) != "_";
      case Trigger::kMemberName:
        return has_its_type && (uses.as_member || uses_[owner].in_explicit_instantiation);
      case Trigger::kAnyMention:
        return has_its_type && uses.at_all;
      default:
        return has_its_type;
    }
  }

  void keep(Index index) {
    is_kept_[index] = true;
    const Unit& unit = outline_.units[index];
    const LookupContext context = lookup_context_of(unit, file_);
    if (may_introduce_type(unit)) {
      may_be_associated_.set(unit.scope);
    }
    if (may_hold_expression(unit)) {
      ever_visible_ |= context.visible;
    }
    Index place = unit.begin;
    for (Index member = index + 1; member < unit.after_members;
         member = outline_.units[member].after_members) {
      read(index, place, outline_.units[member].begin, context);
      place = outline_.units[member].end;
    }
    read(index, place, unit.end, context);
  }

  bool may_hold_expression(const Unit& unit) const {
    const bool is_forward_declaration = unit.kind == Kind::kClass && unit.body == 0;
    return (!is_forward_declaration && syntax_[unit.begin] != kUsing) ||
           syntax_.mentions(unit.begin, unit.end, '=');
  }

  // A local class, a lambda and the X of `struct X* f()` belong to the unit's namespace too.
  bool may_introduce_type(const Unit& unit) const {
    if (unit.kind == Kind::kClass && unit.body == 0 && unit.origin == Origin::kTorch) {
      return false;  // It may be kept only as a friend. A lookup that finds it counts.
    }
    for (Index place = unit.head; place < unit.end; ++place) {
      const TokenId token = syntax_[place];
      if (is_class_key(token) || token == kEnum ||
          (token == '[' && !is_identifier(syntax_[place - 1]) && syntax_[place + 1] != '[' &&
           syntax_[place - 1] != '[')) {
        return true;
      }
    }
    return false;
  }

  // The name of a function or forward declaration is no use of its namesakes, unless this is a
  // specialisation or has side effects.
  bool only_declares_its_name(Index index) const {
    const Unit& unit = outline_.units[index];
    const Trigger trigger = conditions_[index].trigger;
    return (unit.kind == Kind::kFunction || (unit.kind == Kind::kClass && unit.body == 0)) &&
           unit.origin != Origin::kUser && unit.qualified == unit.name &&
           !is_specialisation(unit, syntax_) && trigger != Trigger::kAnyMention &&
           (trigger != Trigger::kAlways || unit.origin != Origin::kTorch);
  }

  void read(Index index, Index begin, Index end, const LookupContext& context) {
    const Unit& unit = outline_.units[index];
    const Index declared_name = only_declares_its_name(index) ? unit.name : kNoUnit;
    const bool instantiates = syntax_[unit.begin] == kTemplate && syntax_[unit.begin + 1] != '<';
    bool in_virtual = false;
    Index enumerator = 0;
    Index end_of_enum = 0;
    for (Index place = begin; place < end; ++place) {
      const TokenId token = syntax_[place];
      in_virtual = token == kVirtual || (in_virtual && token != ';' && token != '{');
      if (const Index body = token == kEnum ? body_of_enum(place) : 0; body != 0) {
        enumerator = body + 1;
        end_of_enum = syntax_.next(body) - 1;
      }
      if (place == enumerator && place < end_of_enum) {
        enumerator = syntax_.after_argument(place, end_of_enum);
      } else if (token == kFriend && unit.origin == Origin::kTorch) {
        place = use_friend_class(place, unit);
      } else if (is_name(token)) {
        converts_to_any_type_ |=
            token == kOperator && !context.is_std && is_conversion_template(place);
        uses_[token].as_member |= in_virtual;  // An override need not say that it is one.
        uses_[token].in_explicit_instantiation |= instantiates;
        if (place != declared_name) {
          use(place, context);
        }
      }
    }
  }

  Index body_of_enum(Index keyword) const {
    const Declaration declaration = syntax_.declaration_at(keyword);
    return declaration.parameters == 0 ? declaration.body : 0;
  }

  // template <class T> operator T();
  bool is_conversion_template(Index keyword) const {
    const Index type = keyword + (syntax_[keyword + 1] == kConst ? 2 : 1);
    const TokenId next = syntax_[type + 1];
    // A parameter that is a pointer has no condition on its type.
    if (!is_identifier(syntax_[type]) || next == '<' || next == kScope || next == '*' ||
        syntax_[keyword - 1] == '.') {
      return false;
    }
    for (Index place = keyword; place-- > 0 && syntax_[place] != ';' && syntax_[place] != '{';) {
      const TokenId token = syntax_[place];
      if (token == kTemplate && syntax_.mentions(place, keyword, syntax_[type])) {
        return !is_for_integers(place, keyword);
      }
      if (token == '}' && is_name(syntax_[place + 1]) && !ends_requires_expression(place)) {
        return false;  // the end of the member before it
      }
      if (token == ')' || token == '}') {
        place = syntax_.opening(place);
      }
    }
    return false;
  }

  bool ends_requires_expression(Index brace) const {
    const Index before = syntax_.opening(brace) - 1;
    return syntax_[syntax_[before] == ')' ? syntax_.opening(before) - 1 : before] == kRequires;
  }

  // pybind11's int_ has such a template, under `enable_if_t<std::is_integral<T>::value, int>`.
  bool is_for_integers(Index begin, Index end) const {
    for (Index place = begin; place + 9 < end; ++place) {
      if (spellings_[syntax_[place]] == "enable_if_t" && syntax_[place + 2] == kStd &&
          spellings_[syntax_[place + 4]] == "is_integral" &&
          syntax_[place + 6] == syntax_[end + 1] && syntax_[place + 10] == ',') {
        return true;
      }
    }
    return false;
  }

  // `friend class A::B;` needs no more than B's first declaration. Returns the last token that it
  // took.
  Index use_friend_class(Index place, const Unit& unit) {
    const Index name = file_.after_namespaces(place + 2, unit);
    if ((syntax_[place + 1] != kClass && syntax_[place + 1] != kStruct) ||
        syntax_[name + 1] != ';') {
      return place;
    }
    Namespaces is_declared;
    uses_[syntax_[name]].as_member = true;
    for (const Index index : file_.declarers[syntax_[name]]) {
      const Unit& other = outline_.units[index];
      if (other.begin < place && (!is_declared[other.scope] || other.kind != Kind::kClass)) {
        is_declared[other.scope] = other.kind == Kind::kClass;
        is_looked_up_[index] = true;
      }
    }
    return name;
  }

  // A member hides the functions of every namespace, and turns argument-dependent lookup off.
  bool is_own_member(TokenId token, Index place, const Unit& unit) const {
    const Index index = &unit - outline_.units.data();
    if (outline_.is_members_name[place]) {
      return true;
    }
    // `int f(int);` in a body declares a namespace's function. kEmittingAttribute is several names.
    const TokenId last = syntax_[place - 1];
    const bool may_redeclare =
        syntax_[place + 1] == '(' && (is_identifier(last) || last == kBuiltInType ||
                                      last == kVoid || last == '*' || last == '&');
    if (may_redeclare || token == kEmittingAttribute) {
      return false;
    }
    // A body sees all of its class, and the rest sees only what is declared before it.
    const bool is_in_body = unit.kind == Kind::kFunction && unit.body != 0 && place > unit.body;
    const auto has_it = [&](Index type) {
      const auto member = outline_.members.find({type, token});
      return member != outline_.members.end() && (is_in_body || place >= member->second);
    };
    if (unit.parent != kNoUnit && has_it(unit.parent)) {
      return true;
    }
    if (unit.kind != Kind::kFunction || unit.qualified == unit.name) {
      return has_it(index);
    }
    const Condition& condition = conditions_[index];
    bool is_defined = false;
    for (const Index type : condition.types) {
      if (outline_.units[type].body != 0 && !has_it(type)) {
        return false;
      }
      is_defined |= outline_.units[type].body != 0;
    }
    return is_defined && place > unit.name && syntax_[unit.name + 1] == '(' &&
           !uses_[condition.owner].is_specialised;
  }

  void use(Index place, const LookupContext& context) {
    const TokenId token = syntax_[place];
    const Index lead = place - (syntax_[place - 1] == kTemplate ? 2 : 1);
    const TokenId next = syntax_[place + 1];
    Uses& uses = uses_[token];
    uses.at_all = true;
    if (syntax_[lead] == kScope) {
      const TokenId qualifier = syntax_[lead - 1];
      const Namespaces* named = outline_.namespaces_named(qualifier);
      uses.as_member |= !file_.is_namespace(lead - 1, context.visible) &&
                        !(context.is_std && uses_[qualifier].names_standard_class);
      uses.is_imported_in = next == ';' || next == ',' ? context.unit : uses.is_imported_in;
      // `return ::name` and `Class::name` look alike.
      look_up(token, named != nullptr ? *named : outline_.scopes[kGlobalNamespace].visible);
      return;
    }
    // -> also starts a trailing return type.
    const bool is_member = syntax_[lead] == '.'
                               ? syntax_[lead - 1] != '.'
                               : syntax_[lead] == kArrow && next == '(' &&
                                     syntax_[place + 2] != '*' && syntax_[place + 2] != '&';
    uses.as_member |= syntax_[lead] == '.' || syntax_[lead] == kArrow ||
                      (context.sees_members && !context.is_std);
    if (is_member && next != kScope) {
      return;
    }
    const bool is_hidden = !file_.declarers[token].empty() && uses.is_imported_in != context.unit &&
                           is_own_member(token, place, *context.unit);
    look_up(token, context.visible, /*may_be_function=*/!is_hidden);
    if ((next == '(' || next == '<') && !is_hidden && syntax_[place + 2] != ')') {
      uses.in_call = true;
      uses.in_call_with_any_type |=
          !context.is_std &&
          (next == '<' || syntax_.has_top_level(place + 2, syntax_.next(place + 1), '{'));
    }
  }

  void look_up(TokenId token, const Namespaces& visible, bool may_be_function = true) {
    auto& waiting = waiting_[token];
    const auto is_found = [&](Index index) {
      const Unit& unit = outline_.units[index];
      const bool found = visible[unit.scope] && (may_be_function || unit.kind != Kind::kFunction);
      is_looked_up_[index] = is_looked_up_[index] || found;
      may_be_associated_[unit.scope] = may_be_associated_[unit.scope] || (found && unit.is_type());
      return found;
    };
    std::erase_if(waiting, is_found);
  }

  const File& file_;
  const Syntax& syntax_;
  const Outline& outline_;
  const std::vector<std::string_view>& spellings_;
  Declarers waiting_;  // those that no lookup has found yet
  std::vector<Condition> conditions_;
  std::vector<Uses> uses_;
  std::vector<bool> is_looked_up_, is_kept_;
  bool converts_to_any_type_ = false;
  Namespaces may_be_associated_;  // where argument-dependent lookup can lead
  Namespaces ever_visible_;
};

}  // namespace

std::vector<bool> reachable_units(const Tokens& tokens, const File& file, const Roots& roots) {
  return Reachability(tokens, file, roots).run();
}

}  // namespace torchext::lean
