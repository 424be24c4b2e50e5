// A translation unit as namespaces that hold declarations.
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "compile/lean/declaration.h"

namespace torchext::lean {

using Namespace = std::uint16_t;
using Namespaces = std::bitset<1024>;
constexpr Namespace kGlobalNamespace = 0;

struct Scope {
  Namespaces visible;  // where an unqualified name is looked up
  bool is_std = false;
};

constexpr Index kNoUnit = 0xFFFFFFFF;

// What is kept or dropped as a whole, but for its members that are units themselves.
struct Unit : Declaration {
  Namespace scope = kGlobalNamespace;
  Index parent = kNoUnit;   // its class
  Index after_members = 0;  // the next unit that is not inside it
  Origin origin = Origin::kUser;
  bool has_linkage = false;  // it is in an extern "C" block, or says so itself
  bool converts = false;     // a class that another type can convert to implicitly
  // A class with a member that the program has though nothing names it.
  bool has_member_with_side_effects = false;
};

struct Outline {
  std::vector<Unit> units;    // in the order of the text
  std::vector<Scope> scopes;  // of each namespace
  // For each class and name of a function or data member: where its first declaration ends.
  std::map<std::pair<Index, TokenId>, Index> members;
  std::vector<bool> is_members_name;  // for each token: whether it declares one of those
  // For each name of a namespace or alias: all of that name, and what using-directives add.
  std::unordered_map<TokenId, Namespaces> meanings;
  // Names of namespaces that may also be those of member types, local types or template parameters.
  std::vector<bool> may_name_inner_type;

  const Unit& outermost(const Unit& unit) const {
    return unit.parent == kNoUnit ? unit : outermost(units[unit.parent]);
  }
  // The standard library's own code, which names nothing of torch's.
  bool is_std(const Unit& unit) const {
    return unit.origin == Origin::kStandard && scopes[unit.scope].is_std;
  }
  Namespaces visible_from(const Namespaces& places) const;

  const Namespaces* namespaces_named(TokenId token) const {
    const auto found = meanings.find(token);
    return found == meanings.end() ? nullptr : &found->second;
  }
};

// Nothing if the text cannot be followed.
std::optional<Outline> outline_of(const Tokens& tokens, const Syntax& syntax);

}  // namespace torchext::lean
