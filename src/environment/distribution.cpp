#include "environment/distribution.h"

#include <map>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"

namespace torchext {
namespace {

// A wheel's URL says nothing of its source.
void read_direct_url(const std::string& path, Distribution& distribution) {
  const std::string url = direct_url_in(path);
  distribution.is_built_here =
      url.contains("://") && is_identifier_letter(url[0]) && !url.ends_with(".whl");
  distribution.source = distribution.is_built_here ? url : "";
}

Distribution read_metadata(const std::string& folder) {
  const std::string text = read_text(folder + "/METADATA");
  Distribution distribution;
  std::string version;
  for (const auto line : split(before(text, "\n\n"), "\r\n")) {
    std::string value;
    for (const auto piece : split(line.substr(line.find(':') + 1), " ()")) {
      value += piece;
    }
    if (line.starts_with("Name:")) {
      distribution.name = value;
    } else if (line.starts_with("Version:")) {
      version = before(value, "+");
    } else if (line.starts_with("Requires-Dist:") && !value.contains(";") &&
               starts_with_any(value, {"torch=", "torch<", "torch>", "torch~", "torch!"})) {
      distribution.torch_specifier += (distribution.torch_specifier.empty() ? "" : ",") +
                                      value.substr(std::string_view("torch").size());
    }
  }
  distribution.source = distribution.name + (version.empty() ? "" : "==" + version);
  distribution.is_built_here = is_file(folder + "/torchext");
  const std::string options = distribution.is_built_here ? read_text(folder + "/torchext") : "";
  for (const auto option : split(options, "\n")) {
    distribution.pip_options.emplace_back(option);
  }
  if (is_file(folder + "/direct_url.json")) {
    read_direct_url(folder + "/direct_url.json", distribution);
  }
  return distribution;
}

using Libraries = std::map<std::string, Distribution>;

// conda's recipes pin the torch that they built with, where a wheel's metadata often does not.
void add_conda_package(const std::string& record, Libraries& libraries) {
  if (!read_text(record, 16384).contains("\"pytorch ")) {
    return;
  }
  const auto package =
      nlohmann::json::parse(read_text(record), nullptr, /*allow_exceptions=*/false);
  if (!package.is_object()) {
    return;
  }
  Distribution distribution{package.value("name", ""), "", /*is_conda=*/true};
  for (const auto& need : package.value("depends", std::vector<std::string>())) {
    if (const auto words = split(need, " ");
        words.size() > 1 && words[0] == "pytorch" && words[1] != "*") {
      distribution.torch_specifier += concat({distribution.torch_specifier.empty() ? "" : ",",
                                              is_digit(words[1][0]) ? "==" : "", words[1]});
    }
  }
  for (const auto& path : package.value("files", std::vector<std::string>())) {
    if (path.contains("/site-packages/") && path.contains(".so")) {
      libraries.emplace(after_last(path, "/site-packages/"), distribution);
    }
  }
}

// The distribution of each library that is installed in `site`, by relative path.
const Libraries& libraries_installed_in(const std::string& site) {
  static std::map<std::string, Libraries> sites;
  const auto [entry, is_new] = sites.try_emplace(site);
  if (is_new && site.ends_with("/site-packages")) {
    for (const auto& record : matching_paths(site, "../../../conda-meta/*.json")) {
      add_conda_package(record, entry->second);
    }
  }
  for (const auto& record :
       is_new ? matching_paths(site, "*.dist-info/RECORD") : std::vector<std::string>()) {
    const std::string text = read_text(record);
    if (!text.contains(".so")) {
      continue;
    }
    const auto distribution = read_metadata(folder_of(record));
    for (const auto line : split(text, "\r\n")) {
      if (const auto path = before(line, ","); path.contains(".so")) {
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
  const bool is_same = has_minor ? torch == bound : torch.first == bound.first;
  if (comparison.starts_with("==") || (comparison == "~=" && has_patch)) {
    return is_same;
  }
  if (comparison == "!=" && !numbers.empty()) {
    // !=2.8.* rules out a whole release. !=2.8.0 leaves its other patches, which share its ABI.
    return !(is_same && numbers.back() == "*" && numbers.size() <= 3);
  }
  if (comparison == "<" && !(has_patch && release_of(numbers[2]).first > 0)) {
    return torch < bound;
  }
  if (comparison.starts_with("<")) {
    return torch <= bound;
  }
  return torch >= bound;
}

}  // namespace

std::string direct_url_in(const std::string& path) {
  try {
    const auto record = nlohmann::json::parse(read_text(path));
    std::string url = record.at("url");
    if (record.contains("vcs_info")) {
      const auto& vcs = record["vcs_info"];
      url = concat({vcs.value("vcs", ""), "+", url, "@", vcs.value("commit_id", "")});
    }
    return record.contains("subdirectory")
               ? url + "#subdirectory=" + record.value("subdirectory", "")
               : url;
  } catch (const nlohmann::json::exception&) {
    return "";
  }
}

bool Distribution::accepts(const Release& torch) const {
  const auto clauses = split(torch_specifier, ",");
  return std::ranges::all_of(
      clauses, [&torch](std::string_view clause) { return clause_accepts(clause, torch); });
}

Package package_of(const std::string& path) {
  Package package{folder_of(path), std::nullopt};
  for (std::string below = path, folder = folder_of(path); folder != below;
       below = folder, folder = folder_of(folder)) {
    const auto& libraries = libraries_installed_in(folder);
    if (const auto found = libraries.find(path.substr(folder.size() + 1));
        found != libraries.end()) {
      package = {below, found->second};
      // A package with a build for each torch keeps them in folders such as torch-2.7.
      const auto build =
          before(after_last(std::string_view(path).substr(below.size()), "/torch-"), "/");
      if (build == to_string(release_of(build))) {
        package.distribution->torch_specifier = concat({"==", build, ".*"});
      }
      return package;
    }
    if (folder.ends_with("-packages")) {
      return {below, std::nullopt};
    }
    if (is_file(folder + "/__init__.py")) {
      package.folder = folder;
    }
  }
  return package;
}

}  // namespace torchext
