// Whether `import torch` itself would succeed.

#include "base/files.h"
#include "base/variables.h"
#include "binary/symbol.h"
#include "diagnose/checks/causes.h"
#include "diagnose/checks/checks.h"
#include "environment/loader/search_path.h"

namespace torchext {
namespace {

// A library that LD_LIBRARY_PATH puts in place of one of the same name in NVIDIA's wheels.
const Library* library_that_hides_a_wheels(const Target& target, const Library& user) {
  for (const auto name : user.dynamic.needed) {
    const Library* loaded = target.process.loaded(name);
    const auto own = matching_paths(folder_of(target.torch.root), concat({"nvidia/*/lib/", name}));
    if (loaded != nullptr && !own.empty() && loaded->real_path != real_path(own[0]) &&
        std::ranges::contains(environment_search_folders(), folder_of(loaded->path))) {
      return loaded;
    }
  }
  return nullptr;
}

Finding broken_torch(const Target& target, const Library& user, const std::string& needed) {
  const std::string version(before(target.torch.version, "+"));
  const bool is_conda = is_folder(target.torch.root + "/../../../../conda-meta") &&
                        !is_folder(target.torch.root + "/../nvidia");
  Finding finding{
      Code::kTorchBroken,
      "torch itself does not load: its libraries, or those that it needs, do not fit together.",
      is_conda
          ? "Reinstall it with its dependencies: conda install --force-reinstall --update-deps " +
                shell_word("pytorch=" + version)
          : "Reinstall it with its dependencies, from the index that it came from: pip install "
            "--force-reinstall " +
                shell_word("torch==" + target.torch.version),
      {concat({name_of(user.path), " needs ", needed})}};
  if (const Library* hider = library_that_hides_a_wheels(target, user)) {
    finding.evidence.push_back(hider->path + " is loaded in place of torch's own");
    finding.fix = "Take " + shell_word(folder_of(hider->path)) + " out of LD_LIBRARY_PATH.";
  }
  return finding;
}

void check_step(const Target& target, const LoadResult& step, Findings& findings) {
  for (const auto& [name, wanted_by] : step.missing_libraries) {
    if (!is_driver_library(name)) {
      findings.push_back(
          broken_torch(target, *wanted_by, concat({name, ", which is not installed"})));
    }
  }
  // A missing library explains the symbols that are missing.
  const LoadResult bound =
      step.missing_libraries.empty() ? target.process.bind(step) : LoadResult();
  for (const auto& [version, wanted_by, provider] : bound.missing_versions) {
    Finding& finding = findings.emplace_back(
        broken_torch(target, *wanted_by, concat({version, ", which ", provider->path, " lacks"})));
    if (starts_with_any(version, {"GLIBC", "CXXABI_", "GCC_"})) {
      finding.fix = concat({"Use a newer ", name_of(provider->path), ", or an older torch."});
    }
  }
  if (bound.missing_versions.empty() && !bound.missing_symbols.empty()) {
    const auto& [symbol, wanted_by] = bound.missing_symbols.front();
    findings.push_back(broken_torch(target, *wanted_by, readable(symbol.name)));
  }
}

}  // namespace

Findings check_torch(const Target& target) {
  Findings findings;
  const Torch& torch = target.torch;
  for (const Library* own : torch.libraries) {
    const Library* loaded = target.process.loaded(name_of(own->path));
    if (loaded != nullptr && loaded->real_path != own->real_path) {
      findings.push_back({Code::kTorchMixed,
                          "torch would load the libraries of another install.",
                          "Take that folder out of LD_LIBRARY_PATH.",
                          {concat({loaded->path, " comes before ", own->path})}});
    }
  }
  // Without Python nothing says where the program that links libtorch will look.
  for (const LoadResult& step : target.torchs_loads) {
    if (target.python && findings.empty()) {
      check_step(target, step, findings);
    }
  }
  for (auto& finding : findings) {
    finding.file = torch.root;
  }
  return findings;
}

}  // namespace torchext
