#include "lean/outline.h"

#include <algorithm>
#include <map>

namespace torchext::lean {
namespace {

class Outliner {
 public:
  Outliner(const Tokens& tokens, const Syntax& syntax) : tokens_(tokens), syntax_(syntax) {
    outline_.scopes.emplace_back().visible.set(kGlobalNamespace);
  }

  std::optional<Outline> run() {
    read_namespace(0, tokens_.words.size() - 1, kGlobalNamespace);
    if (has_too_many_namespaces_) {
      return std::nullopt;
    }
    note_aliases();
    follow_directives();
    for (const Unit& unit : outline_.units) {
      if (unit.origin == Origin::kUser) {
        outline_.visible_from_users_namespaces |= outline_.scopes[unit.scope].visible;
      } else {
        outline_.with_library_text.set(unit.scope);
      }
    }
    return std::move(outline_);
  }

 private:
  // An inline namespace is taken as part of the one around it.
  Namespace enter(Namespace outer, Word name, bool is_inline) {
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
      place += 2;
    } else if (syntax_[place + (syntax_[place] == kInline ? 1 : 0)] == kNamespace &&
               syntax_[place + 2] != '=') {
      for (bool is_inline = false; syntax_[place = syntax_.after_attributes(place)] != '{';
           ++place) {
        const Word word = syntax_[place];
        if (!is_name(word) && word != kScope) {
          return 0;
        }
        if (word != kNamespace && word != kInline && word != kScope) {
          scope = enter(scope, word, is_inline);
        }
        is_inline = word == kInline || (is_inline && word == kNamespace);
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
          return {Declaration::Kind::kNotUnderstood, declaration.begin, start, declaration.begin};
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
          is_name(syntax_[declaration.end - 2])) {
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
    if (declaration.kind == Declaration::Kind::kClass && declaration.body != 0 &&
        outline_.units[self].origin != Origin::kUser) {
      read_members(declaration, scope, self);
    }
    outline_.units[self].after_members = outline_.units.size();
  }

  void read_members(const Declaration& type, Namespace scope, Index self) {
    const Word own_name = syntax_[type.name];
    for (Index place = type.body + 1; place < syntax_.next(type.body) - 1;) {
      const Word word = syntax_[place];
      if (word == kPublic || word == kProtected || word == kPrivate || word == ':' || word == ';') {
        ++place;
        continue;
      }
      const Declaration member = syntax_.declaration_at(place);
      outline_.units[self].converts |= may_convert(member, own_name);
      outline_.units[self].has_static_data |= member.kind == Declaration::Kind::kVariable &&
                                              syntax_.holds(member.head, member.name, kInline) &&
                                              !syntax_.holds(member.head, member.name, kConstexpr);
      const bool is_friend = syntax_.holds(member.head, member.name, kFriend);
      if ((member.kind == Declaration::Kind::kFunction ||
           member.kind == Declaration::Kind::kVariable) &&
          !is_friend && syntax_[member.name] != own_name && syntax_[member.name] != kOperator) {
        outline_.members.emplace(self, syntax_[member.name]);
      }
      if (is_found_by_name_alone(member, own_name)) {
        add(member, scope, self);
      }
      place = member.end;
    }
  }

  bool may_convert(const Declaration& member, Word own_name) const {
    if (member.kind != Declaration::Kind::kFunction) {
      return member.kind == Declaration::Kind::kUsing ||
             (member.kind == Declaration::Kind::kNotUnderstood && member.parameters != 0);
    }
    const Index first = member.parameters + (syntax_[member.parameters + 1] == kConst ? 2 : 1);
    const bool copies = syntax_[first] == own_name && syntax_[first + 1] == '&';
    const bool is_explicit =
        syntax_.holds(member.head, member.name, kExplicit) && syntax_[member.name - 1] != ')';
    return syntax_[member.name] == own_name && syntax_[first] != ')' && !copies && !is_explicit &&
           !needs_second_argument(member.parameters);
  }

  bool needs_second_argument(Index parameters) const {
    const Index end = syntax_.next(parameters) - 1;
    const Index second = syntax_.after_argument(parameters + 1, end);
    const Index third = syntax_.after_argument(second, end);
    return second < end && !syntax_.holds(parameters + 1, third, '=') &&
           !syntax_.holds(second, third, '.');
  }

  // Such a member has no part in its class's layout, and nothing calls it unasked.
  bool is_found_by_name_alone(const Declaration& member, Word own_name) const {
    if (member.kind == Declaration::Kind::kClass) {
      return true;
    }
    const Index end = member.body == 0 ? member.end : member.body;
    const auto holds = [&](Word word) { return syntax_.holds(member.head, end, word); };
    return member.kind == Declaration::Kind::kFunction && syntax_[member.name] != own_name &&
           syntax_[member.name] != kOperator && !holds(kVirtual) && !holds(kOverride) &&
           !holds(kFinal) && !holds(kFriend);
  }

  // An alias may stand in any scope, a function's too.
  void note_aliases() {
    for (Index place = 0; place < tokens_.words.size(); ++place) {
      if (tokens_.words[place] == kNamespace && is_name(syntax_[place + 1]) &&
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
  std::map<std::pair<Namespace, Word>, Namespace> inner_;
  std::vector<std::pair<Namespace, Word>> directives_;  // where, and what it names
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
