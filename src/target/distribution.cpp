#include "target/distribution.h"

#include <algorithm>
#include <map>

#include "system/files.h"
#include "text/text.h"

namespace torchext {
namespace {

Distribution read_metadata(const std::string& text) {
  Distribution distribution;
  for (const auto line : split(before(text, "\n\n"), "\r\n")) {
    std::string value;
    for (const auto piece : split(line.substr(line.find(':') + 1), " ()")) {
      value += piece;
    }
    if (starts_with(line, "Name:")) {
      distribution.name = value;
    } else if (starts_with(line, "Requires-Dist:") && !contains(value, ";") &&
               starts_with_any(value, {"torch=", "torch<", "torch>", "torch~"})) {
      distribution.torch_specifier = value.substr(std::string_view("torch").size());
    }
  }
  return distribution;
}

// The distribution of each library that the RECORD files in `site` list, by relative path.
const std::map<std::string, Distribution>& libraries_installed_in(const std::string& site) {
  static std::map<std::string, std::map<std::string, Distribution>> sites;
  const auto [entry, is_new] = sites.try_emplace(site);
  for (const auto& record : is_new ? matching_paths(site, "*.dist-info/RECORD")
                                   : std::vector<std::string>()) {
    const std::string text = read_text(record);
    if (!contains(text, ".so")) {
      continue;
    }
    const auto distribution = read_metadata(read_text(folder_of(record) + "/METADATA"));
    for (const auto line : split(text, "\r\n")) {
      if (const auto path = before(line, ","); contains(path, ".so")) {
        entry->second.emplace(path, distribution);
      }
    }
  }
  return entry->second;
}

bool clause_accepts(std::string_view clause, const Release& torch) {
  const auto comparison = clause.substr(0, clause.find_first_of("0123456789"));
  const auto version = clause.substr(comparison.size());
  const Release bound = release_of(version);
  const auto numbers = split(version, ".");
  const bool has_minor = numbers.size() > 1 && is_digit(numbers[1][0]);
  const bool has_patch = has_minor && numbers.size() > 2;
  if (starts_with(comparison, "==") || (comparison == "~=" && has_patch)) {
    return has_minor ? torch == bound : torch.first == bound.first;
  }
  if (comparison == "<" && !(has_patch && release_of(numbers[2]).first > 0)) {
    return torch < bound;
  }
  if (starts_with(comparison, "<")) {
    return torch <= bound;
  }
  return comparison == "!=" || torch >= bound;
}

}  // namespace

bool Distribution::accepts(const Release& torch) const {
  const auto clauses = split(torch_specifier, ",");
  return std::all_of(clauses.begin(), clauses.end(),
                     [&torch](std::string_view clause) { return clause_accepts(clause, torch); });
}

Package package_of(const std::string& path) {
  Package package{folder_of(path), std::nullopt};
  for (std::string below = path, folder = folder_of(path); folder != below;
       below = folder, folder = folder_of(folder)) {
    const auto& libraries = libraries_installed_in(folder);
    if (const auto found = libraries.find(path.substr(folder.size() + 1)); found != libraries.end()) {
      return {below, found->second};
    }
    if (ends_with(folder, "-packages")) {
      return {below, std::nullopt};
    }
    if (is_file(folder + "/__init__.py")) {
      package.folder = folder;
    }
  }
  return package;
}

}  // namespace torchext
