// The undefined symbols, reduced to their causes.

#include <climits>

#include "base/files.h"
#include "binary/symbol.h"
#include "diagnose/checks/causes.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

constexpr std::size_t kMostExamined = 2000;
constexpr std::size_t kMostShown = 2;

bool may_be_in_missing_library(const Subject& subject, const MissingSymbol& missing) {
  const Owner owner = owner_of(missing.symbol.name);
  const auto& libraries = subject.load.missing_libraries;
  return std::ranges::any_of(libraries, [owner](const MissingLibrary& library) {
    return is_driver_library(library.name)
               ? owner == Owner::kCudaDriver
               : !is_torchs(owner) || starts_with_any(library.name, {"libc10", "libtorch"});
  });
}

// Whether the symbol is a fault in itself, and not the effect of a missing library or version.
bool is_fault(const Subject& subject, const MissingSymbol& missing) {
  const Owner owner = owner_of(missing.symbol.name);
  if (owner == Owner::kSanitizer) {
    return false;  // Clang leaves those to a runtime that is preloaded.
  }
  // With no interpreter, a Python symbol is an error in the audit, and unknown to doctor --torch.
  if (owner == Owner::kPython && !subject.target.python) {
    return subject.inputs != nullptr;
  }
  // The audit has read every library that it is linked to, so it can still say what none defines.
  if (may_be_in_missing_library(subject, missing) &&
      (subject.inputs == nullptr || missing.wanted_by != &subject.library)) {
    return false;
  }
  const auto& versions = subject.load.missing_versions;
  return !std::ranges::any_of(versions, [&missing](const MissingVersion& lacked) {
    return lacked.version == missing.symbol.version;
  });
}

// The first object file that uses each of `names`.
std::map<std::string_view, const LinkInputs::Object*> users_of(
    const std::vector<std::string_view>& names, const LinkInputs* inputs) {
  std::map<std::string_view, const LinkInputs::Object*> users;
  for (const auto name : names) {
    users[name] = nullptr;
  }
  if (inputs != nullptr) {
    inputs->for_each_symbol([&users](const LinkInputs::Object& object, const StaticSymbol& symbol) {
      if (const auto user = users.find(symbol.name);
          !symbol.is_defined && user != users.end() && !user->second) {
        user->second = &object;
      }
    });
  }
  return users;
}

}  // namespace

void check_symbols(const Subject& subject, Findings& findings) {
  std::vector<const MissingSymbol*> faults;
  std::vector<std::string_view> names;
  for (const auto& missing : subject.load.missing_symbols) {
    if (faults.size() < kMostExamined && is_fault(subject, missing)) {
      faults.push_back(&missing);
      names.push_back(missing.symbol.name);
    }
  }
  if (faults.empty()) {
    return;
  }
  auto places = subject.target.torch_and_cuda_runtime();
  append(places, subject.load.added);
  const auto near_matches = find_near_matches(names, places, subject.inputs);
  const auto users = users_of(names, subject.inputs);
  const bool fits = subject.fingerprint && subject.fingerprint->stable_abi.empty() &&
                    !has_code(findings, Code::kTorchVersion);

  std::map<Code, std::multimap<std::pair<int, std::size_t>, Finding>> by_code;
  for (std::size_t index = 0; index < faults.size(); ++index) {
    const auto& [symbol, wanted_by] = *faults[index];
    const bool is_own = wanted_by == &subject.library;
    const auto* object = is_own ? users.at(symbol.name) : nullptr;
    // An archive or a shared helper may have been built for another torch.
    const Circumstances known{&subject.target.torch,
                              object ? object->name : who(subject, wanted_by), rebuild(subject),
                              fits && is_own && !(object && object->is_in_archive)};
    Finding finding =
        starts_with_any(symbol.version, {"GLIBC", "CXXABI_"})
            ? cause_of_missing_version(symbol.version, "the library that is loaded", known)
            : cause_of_missing_symbol(symbol.name, near_matches[index], known);
    if (may_be_in_missing_library(subject, *faults[index])) {
      finding.severity = Severity::kWarning;
      finding.evidence.emplace_back("a library that is missing here may define it");
    }
    // The nearest match shows the difference best, so it goes first.
    const int distance =
        near_matches[index] ? static_cast<int>(near_matches[index]->kind) : INT_MAX;
    by_code[finding.code].emplace(std::pair(distance, symbol.name.size()), std::move(finding));
  }
  for (auto& [code, ranked] : by_code) {
    Findings same_code;
    for (auto& entry : ranked) {
      same_code.push_back(std::move(entry.second));
    }
    if (same_code.size() > kMostShown) {
      same_code[kMostShown - 1].evidence.push_back(
          concat({"and ", std::to_string(same_code.size() - kMostShown), " more symbols"}));
      same_code.erase(same_code.begin() + kMostShown, same_code.end());
    }
    append(findings, same_code);
  }
}

}  // namespace torchext
