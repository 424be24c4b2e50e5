#include "compile/lean/positions.h"

namespace torchext::lean {
namespace {

// Calls `visit` with each kept token outside the standard library, and the unit that it is in.
template <typename Visitor>
void for_each_kept_token(const File& file, const std::vector<bool>& is_kept, const Visitor& visit) {
  const auto& units = file.outline.units;
  for (Index index = 0; index < units.size(); ++index) {
    const Unit& unit = units[index];
    if (!is_kept[index] || file.outline.is_std(unit)) {
      continue;
    }
    Index member = index + 1;
    for (Index place = unit.begin; place < unit.end;) {
      if (member < unit.after_members && place == units[member].begin) {
        place = units[member].end;
        member = units[member].after_members;
      } else {
        visit(place++, unit);
      }
    }
  }
}

}  // namespace

bool asks_for_position(const Tokens& tokens, const File& file, const std::vector<bool>& is_kept,
                       bool lines_may_move) {
  const Syntax& syntax = file.syntax;
  bool asks = false;
  // A default argument, as in c10::SourceLocation::current, asks for the line of each call.
  std::set<TokenId> asking_functions;
  for_each_kept_token(file, is_kept, [&](Index place, const Unit& unit) {
    const TokenId token = syntax[place];
    // torch has parameters that are called source_location.
    asks |=
        token == kBuiltInColumn ||
        (token == kSourceLocation && (tokens.origins[place] != Origin::kTorch ||
                                      syntax[place - 1] == kScope || syntax[place + 1] == kScope));
    if (token != kBuiltInLine || !lines_may_move) {
      return;
    }
    const bool is_default_argument = unit.kind == Kind::kFunction &&
                                     unit.origin == Origin::kTorch && place > unit.parameters &&
                                     place < syntax.next(unit.parameters) && unit.parent != kNoUnit;
    asks |= !is_default_argument;
    if (is_default_argument) {
      asking_functions.insert(syntax[unit.name]);
    }
  });
  if (asks || asking_functions.empty()) {
    return asks;
  }
  for_each_kept_token(file, is_kept, [&](Index place, const Unit& unit) {
    if (syntax[place + 1] == '(' && asking_functions.contains(syntax[place]) &&
        place != unit.name) {
      const Index index = &unit - file.outline.units.data();
      const bool initialises_member =
          syntax[place - 1] == ':' && file.outline.members.contains({index, syntax[place]});
      asks |= !initialises_member;
    }
  });
  return asks;
}

}  // namespace torchext::lean
