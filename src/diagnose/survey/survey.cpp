#include "diagnose/survey/survey.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "diagnose/checks/checks.h"
#include "shared/rules.h"

namespace torchext {
namespace {

bool has_library_name(std::string_view path) {
  const auto name = after_last(path, "/");
  return name.contains(".so") &&
         after_last(name, ".so").find_first_not_of(".0123456789") == std::string_view::npos;
}

// Wheels ship one build for each torch, Python or FFmpeg, under names that differ in numbers.
std::string family_of(const Library& library, const Package& package) {
  std::string family = library.path;
  if (package.distribution || name_of(family).contains(".cpython-")) {
    std::string own_part = family.substr(std::min(package.folder.size(), family.size()));
    std::erase_if(own_part, [](char letter) { return is_digit(letter) || letter == '.'; });
    family = family.substr(0, package.folder.size()) + own_part;
  }
  return family;
}

}  // namespace

void Survey::add(const Library& library, bool was_named) {
  if (!seen_.insert(library.real_path).second) {
    return;
  }
  const Subject subject = examine(target_, library);
  Findings findings = check_load(subject);
  check_kernels(subject, gpus_, findings);
  entries_.push_back({&library, subject.package, was_named, subject.fingerprint.has_value(),
                      op_namespaces(library), findings});
}

void Survey::add_file(const std::string& path) {
  const Library& library = open_library(path);
  try {
    add(library, true);
  } catch (const BadInput& error) {
    throw BadInput(path + ": " + error.what());
  }
}

// Returns whether it is a library for this machine.
bool Survey::add_found(const std::string& path, Severity if_damaged) {
  const std::string start = read_text(path, SELFMAG + 1);
  // Linker scripts, and tools' files for other machines, have such names too.
  const bool is_empty = start.empty() && is_file(path);
  if ((start != ELFMAG "\2" && !is_empty) || is_torch_library(name_of(path))) {
    return false;
  }
  try {
    const Library& library = open_library(path);
    if (library.elf.machine() != target_.process.machine()) {
      return false;
    }
    if (uses_torch(library)) {
      add(library, false);
    }
  } catch (const BadInput& error) {
    others_.push_back(
        {Code::kStaleBinary,
         concat({"it cannot be read: ", replace_all(error.what(), path + ": ", ""), "."}),
         "Delete it, then rebuild or reinstall it.",
         {},
         if_damaged,
         path});
  }
  return true;
}

bool Survey::add_if_loader(const std::string& path) {
  const std::string text = read_text(path, std::size_t{16} << 10U);
  if (!text.starts_with(TORCHEXT_LOADER_MARK)) {
    return false;
  }
  const auto libraries =
      nlohmann::json::parse(before(after_last(text, "\n" TORCHEXT_LOADER_LIBRARIES), "\n"), nullptr,
                            /*allow_exceptions=*/false);
  const bool is_listed = libraries.is_array() && !libraries.empty() && libraries[0].is_string();
  const std::string library =
      is_listed ? folder_of(path) + "/" + libraries[0].get<std::string>() : path;
  if (!is_file(library)) {
    others_.push_back({Code::kMissingLibrary,
                       "this loader's library, " + library + ", does not exist.",
                       "Install it beside its loader, or rebuild.",
                       {},
                       Severity::kError,
                       path});
  }
  return true;
}

bool Survey::add_folder(const std::string& folder) {
  bool holds_any = false;
  for (const auto& path : files_below(absolute_path(folder),
                                      {target_.torch.root, "__pycache__", "CMakeFiles", ".git"})) {
    holds_any |= has_library_name(path) ? add_found(path, Severity::kError)
                                        : path.ends_with(".py") && add_if_loader(path);
  }
  return holds_any;
}

void Survey::add_environment() {
  std::vector<std::string> paths;
  const Torch& torch = target_.torch;
  for (const auto& site :
       target_.python ? target_.python->import_path : std::vector{folder_of(torch.root)}) {
    if (is_file(site + "/os.py")) {
      continue;
    }
    for (const auto& path : matching_paths(site, "*")) {
      // An editable install puts a source tree on the path, whose build folders are not imported.
      const bool is_package = site.ends_with("-packages") || is_file(path + "/__init__.py");
      const auto below = is_package && is_folder(path) && !is_file(path + "/lib/libc10.so")
                             ? files_below(path, {"__pycache__", "include"})
                             : std::vector{path};
      std::copy_if(below.begin(), below.end(), std::back_inserter(paths), has_library_name);
    }
  }
  for (const auto& path : paths) {
    add_found(path, Severity::kWarning);  // Nothing says that a damaged file has to do with torch.
  }
}

Findings Survey::findings() const {
  std::set<std::string> working_families, working_packages, fitting_families, reported_families;
  for (const auto& entry : entries_) {
    if (!has_code(entry.findings, Code::kTorchVersion)) {
      fitting_families.insert(family_of(*entry.library, entry.package));
    }
    if (!has_error(entry.findings)) {
      working_families.insert(family_of(*entry.library, entry.package));
      working_packages.insert(entry.package.distribution ? entry.package.folder : "");
    }
  }
  Findings all = check_torch(target_);
  append(all, others_);
  std::map<std::string, const Entry*> namespace_owners;
  for (const auto& entry : entries_) {
    const std::string family = family_of(*entry.library, entry.package);
    if (!entry.was_named &&
        ((has_error(entry.findings) && working_families.contains(family)) ||
         (has_code(entry.findings, Code::kTorchVersion) && fitting_families.contains(family)))) {
      continue;
    }
    // The alternatives of a family would all repeat the same warnings.
    if (!entry.was_named && !has_error(entry.findings) &&
        !reported_families.insert(family).second) {
      continue;
    }
    const bool is_optional = !entry.was_named && !entry.has_fingerprint &&
                             working_packages.contains(entry.package.folder);
    for (Finding finding : entry.findings) {
      if (is_optional && finding.severity == Severity::kErrorIfNeeded) {
        finding.severity = Severity::kWarning;
        finding.evidence.emplace_back(
            "the rest of its package loads, so this part may be optional");
      }
      all.push_back(std::move(finding));
    }
    for (const auto& name : entry.namespaces) {
      const Entry* first = namespace_owners.emplace(name, &entry).first->second;
      if (family_of(*first->library, first->package) != family) {
        all.push_back(
            {Code::kOpsDuplicate,
             "it shares an op namespace with another library, so a process can load only one of "
             "them.",
             "If they are not alternatives, remove one, or use TORCH_LIBRARY_FRAGMENT in one.",
             {concat({first->library->path, " also holds TORCH_LIBRARY(", name, ")"})},
             Severity::kWarning,
             entry.library->path});
      }
    }
  }
  return condense(std::move(all));
}

}  // namespace torchext
