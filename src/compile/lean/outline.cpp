#include "compile/lean/outline.h"

#include <algorithm>

#include "compile/lean/specifiers.h"

namespace torchext::lean {
namespace {

class Outliner {
 public:
  Outliner(const Tokens& tokens, const Syntax& syntax) : tokens_(tokens), syntax_(syntax) {
    outline_.scopes.emplace_back().visible.set(kGlobalNamespace);
    outline_.is_members_name.resize(tokens.ids.size());
  }

  std::optional<Outline> run() {
    read_namespace(0, tokens_.ids.size() - 1, kGlobalNamespace);
    if (has_too_many_namespaces_) {
      return std::nullopt;
    }
    note_aliases();
    follow_directives();
    note_type_names();
    note_redeclared_friends();
    note_added_default_arguments();
    return std::move(outline_);
  }

 private:
  // An inline namespace is taken as part of the one around it.
  Namespace enter(Namespace outer, TokenId name, bool is_inline) {
    auto& scopes = outline_.scopes;
    has_too_many_namespaces_ = has_too_many_namespaces_ || scopes.size() == Namespaces().size();
    const auto [entry, is_new] = inner_.try_emplace(
        {outer, name}, is_inline || has_too_many_namespaces_ ? outer : scopes.size());
    if (entry->second == scopes.size()) {
      scopes.push_back(scopes[outer]);
      scopes.back().visible.set(entry->second);
      scopes.back().is_std |= outer == kGlobalNamespace && (name == kStd || name == kGnuCxx);
    }
    outline_.meanings[name].set(entry->second);
    return entry->second;
  }

  // Reads a namespace or an extern "C" block, and returns its end; 0 if there is none at `place`.
  Index read_block(Index place, Namespace scope) {
    if (syntax_[place] == kExtern && syntax_[place + 1] == kLiteral && syntax_[place + 2] == '{') {
      end_of_linkage_ = std::max(end_of_linkage_, syntax_.next(place + 2));
      place += 2;
    } else if (syntax_[place + (syntax_[place] == kInline ? 1 : 0)] == kNamespace &&
               syntax_[place + 2] != '=') {
      for (bool is_inline = false; syntax_[place = syntax_.after_attributes(place)] != '{';
           ++place) {
        const TokenId token = syntax_[place];
        if (!is_name(token) && token != kScope) {
          return 0;
        }
        if (token != kNamespace && token != kInline && token != kScope) {
          scope = enter(scope, token, is_inline);
        }
        is_inline = token == kInline || (is_inline && token == kNamespace);
      }
    } else {
      return 0;
    }
    read_namespace(place + 1, syntax_.next(place) - 1, scope);
    return syntax_.next(place);
  }

  // A declaration that was misread, as `N < 3` in template arguments is, must not take a namespace
  // or a using-directive with it.
  Declaration up_to_next_namespace(Declaration declaration) const {
    for (Index place = declaration.begin; place < declaration.end; place = syntax_.next(place)) {
      if (syntax_[place] == kNamespace) {
        const Index start =
            place - (syntax_[place - 1] == kUsing || syntax_[place - 1] == kInline ? 1 : 0);
        if (start > declaration.begin) {
          return {Kind::kNotUnderstood, declaration.begin, start, declaration.begin};
        }
      }
    }
    return declaration;
  }

  void read_namespace(Index place, Index end, Namespace scope) {
    while (place < end) {
      if (const Index after = syntax_[place] == ';' ? place + 1 : read_block(place, scope);
          after != 0) {
        place = after;
        continue;
      }
      const Declaration declaration = up_to_next_namespace(syntax_.declaration_at(place));
      if (syntax_[place] == kUsing && syntax_[place + 1] == kNamespace &&
          is_name(syntax_[declaration.end - 2]) &&
          !(tokens_.origins[place] == Origin::kStandard && outline_.scopes[scope].is_std)) {
        directives_.emplace_back(scope, syntax_[declaration.end - 2]);
      }
      add(declaration, scope, kNoUnit);
      place = declaration.end;
    }
  }

  void add(const Declaration& declaration, Namespace scope, Index parent) {
    const Index self = outline_.units.size();
    const auto origins = tokens_.origins.begin();
    const Index end = std::min<Index>(declaration.end, tokens_.origins.size());
    outline_.units.push_back({declaration, scope, parent, 0,
                              *std::min_element(origins + declaration.begin, origins + end)});
    outline_.units[self].has_linkage =
        declaration.begin < end_of_linkage_ ||
        (syntax_[declaration.begin] == kExtern && syntax_[declaration.begin + 1] == kLiteral);
    if (declaration.kind == Kind::kClass && declaration.body != 0 &&
        outline_.units[self].origin != Origin::kUser) {
      read_members(declaration, scope, self);
    }
    outline_.units[self].after_members = outline_.units.size();
  }

  void read_members(const Declaration& type, Namespace scope, Index self) {
    const TokenId own_name = syntax_[type.name];
    for (Index place = type.body + 1; place < syntax_.next(type.body) - 1;) {
      const TokenId token = syntax_[place];
      if (token == kPublic || token == kProtected || token == kPrivate || token == ':' ||
          token == ';') {
        ++place;
        continue;
      }
      const Declaration member = syntax_.declaration_at(place);
      outline_.units[self].converts |= may_convert(member, own_name);
      if (member_has_side_effects(member, syntax_)) {
        note_side_effects(self);
      }
      const bool is_friend = syntax_.has_top_level(member.head, member.name, kFriend);
      if ((member.kind == Kind::kFunction || member.kind == Kind::kVariable) && !is_friend &&
          syntax_[member.name] != own_name && syntax_[member.name] != kOperator) {
        outline_.members.emplace(std::pair(self, syntax_[member.name]),
                                 member.body != 0 ? member.body : member.end);
        outline_.is_members_name[member.name] = true;
      }
      if (is_friend && member.kind == Kind::kFunction) {
        note_friend(member, self);
      }
      if (is_found_by_name_alone(member, own_name)) {
        add(member, scope, self);
      }
      place = member.end;
    }
  }

  void note_side_effects(Index type) {
    for (; type != kNoUnit; type = outline_.units[type].parent) {
      outline_.units[type].has_member_with_side_effects = true;
    }
  }

  bool is_in_template(Index type) const {
    while (type != kNoUnit && !outline_.units[type].has_template_parameters) {
      type = outline_.units[type].parent;
    }
    return type != kNoUnit;
  }

  void note_friend(const Declaration& function, Index type) {
    const TokenId name = syntax_[function.name];
    if (function.body == 0) {
      prototypes_.insert(name);
    } else if ((name != kOperator || !is_in_template(type)) &&
               !syntax_.mentions(function.parameters, function.body,
                                 syntax_[outline_.units[type].name])) {
      friends_of_other_types_.emplace_back(type, name);
    }
  }

  // `struct A { friend int f(B) {...} };  int f(B);` lets code call f with no mention of A.
  void note_redeclared_friends() {
    for (const Unit& unit : outline_.units) {
      if (unit.kind == Kind::kFunction && unit.body == 0 && unit.parent == kNoUnit) {
        prototypes_.insert(syntax_[unit.name]);
      }
    }
    for (const auto& [type, name] : friends_of_other_types_) {
      if (prototypes_.contains(name)) {
        note_side_effects(type);
      }
    }
  }

  // `inline A::A(B, int = 0) {}` makes a converting constructor of one that was not.
  void note_added_default_arguments() {
    std::set<TokenId> types;
    for (const Unit& unit : outline_.units) {
      if (unit.kind == Kind::kFunction && unit.qualified != unit.name &&
          syntax_.mentions(unit.parameters, syntax_.next(unit.parameters), '=')) {
        types.insert(syntax_[unit.name]);
      }
    }
    for (Unit& unit : outline_.units) {
      unit.converts |= types.contains(syntax_[unit.name]);
    }
  }

  bool may_convert(const Declaration& member, TokenId own_name) const {
    if (member.kind != Kind::kFunction) {
      return member.kind == Kind::kUsing || (member.kind == Kind::kNotUnderstood &&
                                             syntax_.mentions(member.begin, member.end, own_name));
    }
    const Index first = member.parameters + (syntax_[member.parameters + 1] == kConst ? 2 : 1);
    const bool copies = syntax_[first] == own_name && syntax_[first + 1] == '&';
    bool is_explicit = false;  // explicit(condition) may not be
    for (Index place = member.head; place < member.name; place = syntax_.next(place)) {
      is_explicit |= syntax_[place] == kExplicit && syntax_[place + 1] != '(';
    }
    return syntax_[member.name] == own_name && syntax_[first] != ')' && !copies && !is_explicit &&
           !needs_second_argument(member.parameters);
  }

  bool needs_second_argument(Index parameters) const {
    const Index end = syntax_.next(parameters) - 1;
    const Index second = syntax_.after_argument(parameters + 1, end);
    const Index third = syntax_.after_argument(second, end);
    return second < end && !syntax_.has_top_level(parameters + 1, third, '=') &&
           !syntax_.has_top_level(second, third, '.');
  }

  // Such a member has no part in its class's layout, nothing calls it implicitly, and it declares
  // no class, as `void f(struct X*)` may.
  bool is_found_by_name_alone(const Declaration& member, TokenId own_name) const {
    if (member.kind == Kind::kClass) {
      return true;
    }
    const Index end = member.body == 0 ? member.end : member.body;
    const auto has_top_level = [&](TokenId token) {
      return syntax_.has_top_level(member.head, end, token);
    };
    return member.kind == Kind::kFunction && syntax_[member.name] != own_name &&
           syntax_[member.name] != kOperator && !has_top_level(kVirtual) &&
           !has_top_level(kOverride) && !has_top_level(kFinal) && !has_top_level(kFriend) &&
           !syntax_.mentions(member.head, end, kStruct) &&
           !syntax_.mentions(member.head, end, kClass) &&
           !syntax_.mentions(member.head, end, kUnion);
  }

  // `impl::f` is no namespace's member where a class, alias or template parameter is called impl.
  void note_type_names() {
    outline_.may_name_inner_type.resize(tokens_.spellings.size());
    std::vector<bool> is_at_namespace_scope(tokens_.ids.size());
    for (const Unit& unit : outline_.units) {
      is_at_namespace_scope[unit.name] =
          unit.parent == kNoUnit && unit.kind != Kind::kNotUnderstood;
    }
    for (Index place = 1; place + 1 < tokens_.ids.size(); ++place) {
      const TokenId next = syntax_[place + 1];
      if (is_identifier(syntax_[place]) && !is_at_namespace_scope[place] && next != kScope &&
          next != '(' && outline_.namespaces_named(syntax_[place]) != nullptr &&
          may_declare_type(place)) {
        outline_.may_name_inner_type[syntax_[place]] = true;
      }
    }
  }

  // Goes back over the declaration's specifiers, in search of a keyword that declares types.
  bool may_declare_type(Index name) const {
    for (Index place = name; place-- > 0;) {
      const TokenId token = syntax_[place];
      if (is_class_key(token) || token == kEnum || token == kTypedef || token == kTemplate ||
          token == kUsing) {
        return true;
      }
      // `typedef struct {...} name` ends its braces right before the name.
      if (token == ')' || token == ']' || (token == '}' && place + 1 == name)) {
        place = syntax_.opening(place);
      } else if (token == ';' || token == '}' || token == '{' || token == '(' ||
                 token == kNamespace) {
        return false;
      }
    }
    return false;
  }

  // An alias may stand in any scope, a function's too.
  void note_aliases() {
    for (Index place = 0; place < tokens_.ids.size(); ++place) {
      if (tokens_.ids[place] == kNamespace && is_name(syntax_[place + 1]) &&
          syntax_[place + 2] == '=') {
        const Namespaces meant = outline_.meanings[syntax_[syntax_.declaration_at(place).end - 2]];
        outline_.meanings[syntax_[place + 1]] |= meant;
      }
    }
  }

  void follow_directives() {
    const auto widen = [this](Namespaces& set) {
      for (Namespaces before; before != set;) {
        before = set;
        for (const auto& [place, name] : directives_) {
          set |= set[place] ? *outline_.namespaces_named(name) : Namespaces();
        }
      }
    };
    for (const auto& directive : directives_) {
      outline_.meanings[directive.second];
    }
    for (auto& meaning : outline_.meanings) {
      widen(meaning.second);
    }
    for (auto& scope : outline_.scopes) {
      widen(scope.visible);
    }
  }

  const Tokens& tokens_;
  const Syntax& syntax_;
  Outline outline_;
  std::map<std::pair<Namespace, TokenId>, Namespace> inner_;
  std::vector<std::pair<Namespace, TokenId>> directives_;  // where, and what it names
  std::set<TokenId> prototypes_;  // functions that are declared without a body
  std::vector<std::pair<Index, TokenId>> friends_of_other_types_;
  Index end_of_linkage_ = 0;
  bool has_too_many_namespaces_ = false;
};

}  // namespace

Namespaces Outline::visible_from(const Namespaces& places) const {
  Namespaces all;
  for (std::size_t place = 0; place < scopes.size(); ++place) {
    if (places[place]) {
      all |= scopes[place].visible;
    }
  }
  return all;
}

std::optional<Outline> outline_of(const Tokens& tokens, const Syntax& syntax) {
  return syntax.has_balanced_brackets() ? Outliner(tokens, syntax).run() : std::nullopt;
}

}  // namespace torchext::lean
