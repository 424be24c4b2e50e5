#include "diagnose/checks/near_match.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "binary/symbol.h"

namespace torchext {
namespace {

struct Search {
  std::string_view name;
  std::string demangled, neutral;
  std::optional<NearMatch> best = {};
  std::size_t best_overlap = 0;
};

std::optional<NearMatch::Kind> compare(const Search& search, std::string_view name,
                                       const std::string& neutral) {
  if (neutral == search.neutral) {
    // A pasted name is demangled, and a demangler's spelling of std::string varies.
    const bool is_pasted = !search.name.starts_with("_Z");
    if (name == search.name || (is_pasted && string_abi_of(name) == string_abi_of(search.name))) {
      return NearMatch::Kind::kSame;
    }
    // Otherwise these are two variants of one constructor.
    return demangle(name) == search.demangled ? std::nullopt
                                              : std::optional(NearMatch::Kind::kOtherAbi);
  }
  if (before(neutral, "(") != before(search.neutral, "(")) {
    return std::nullopt;
  }
  return neutral.contains("(") == search.neutral.contains("(") ? NearMatch::Kind::kOtherSignature
                                                               : NearMatch::Kind::kOtherLinkage;
}

void consider(Search& search, std::string_view name, const std::string& neutral,
              std::string_view place) {
  const auto kind = compare(search, name, neutral);
  const std::size_t overlap =
      std::mismatch(neutral.begin(), neutral.end(), search.neutral.begin(), search.neutral.end())
          .first -
      neutral.begin();
  if (kind && (!search.best || *kind < search.best->kind ||
               (*kind == search.best->kind && overlap > search.best_overlap))) {
    search.best = NearMatch{*kind, std::string(name), std::string(place)};
    search.best_overlap = overlap;
  }
}

}  // namespace

std::vector<std::optional<NearMatch>> find_near_matches(
    const std::vector<std::string_view>& missing, const std::vector<const Library*>& libraries,
    const LinkInputs* inputs) {
  // Demangling all of torch's names would take a second; their scopes take milliseconds.
  std::vector<Search> searches;
  std::multimap<std::string, std::size_t> by_scope;
  for (const auto name : missing) {
    by_scope.emplace(scope_of(name), searches.size());
    searches.push_back({name, demangle(name), without_abi(name)});
  }
  const auto offer = [&](std::string_view name, std::string_view place) {
    auto [match, end] = by_scope.equal_range(scope_of(name));
    for (const auto neutral = match == end ? "" : without_abi(name); match != end; ++match) {
      consider(searches[match->second], name, neutral, place);
    }
  };
  for (const Library* library : libraries) {
    const std::string place = name_of(library->path);
    library->symbols.for_each_export([&](std::string_view name) { offer(name, place); });
  }
  if (inputs != nullptr) {
    inputs->for_each_symbol([&](const LinkInputs::Object& object, const StaticSymbol& symbol) {
      if (symbol.is_defined && !symbol.is_local) {
        offer(symbol.name, object.name);
      }
    });
  }
  std::vector<std::optional<NearMatch>> near_matches;
  near_matches.reserve(searches.size());
  for (auto& search : searches) {
    near_matches.push_back(std::move(search.best));
  }
  return near_matches;
}

}  // namespace torchext
