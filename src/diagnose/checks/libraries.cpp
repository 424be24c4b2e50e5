// The needed libraries, and their symbol versions.

#include "base/files.h"
#include "diagnose/checks/causes.h"
#include "diagnose/checks/checks.h"
#include "environment/loader/search_path.h"

namespace torchext {
namespace {

Circumstances circumstances(const Subject& subject, const Library* wanted_by) {
  return {&subject.target.torch, who(subject, wanted_by), rebuild(subject)};
}

void check_missing(const Subject& subject, Findings& findings) {
  auto missing = subject.load.missing_libraries;
  const auto& off_path = subject.load.found_only_by_linker;
  append(missing, off_path);
  for (const auto& [name, wanted_by] : missing) {
    Finding finding = cause_of_missing_library(name, circumstances(subject, wanted_by));
    if (is_driver_library(name)) {
      if (subject.inputs != nullptr) {
        continue;  // Building needs no GPU.
      }
      finding.severity = Severity::kWarning;
    } else if (finding.code == Code::kMissingLibrary) {
      for (const auto& folder : own_search_folders(*wanted_by)) {
        if (!is_folder(folder) && finding.evidence.size() < 4) {
          finding.evidence.push_back("its search path names " + folder + ", which does not exist");
        }
      }
    }
    findings.push_back(finding);
  }
  for (const auto& [version, wanted_by, provider] : subject.load.missing_versions) {
    findings.push_back(
        cause_of_missing_version(version, provider->real_path, circumstances(subject, wanted_by)));
  }
  for (const Library* library : subject.preloaded) {
    findings.push_back(
        {Code::kMissingLibrary,
         "it loads only after another library, which its package seems to load first.",
         "Import the package, and do not load this file by itself.",
         {"it needs " + library->path},
         Severity::kWarning});
  }
}

// A library that the search path does find can still be the wrong one.
void check_found(const Subject& subject, Findings& findings) {
  const Torch& torch = subject.target.torch;
  const auto& needed = subject.library.dynamic.needed;
  const bool uses_torch_cuda = std::ranges::contains(needed, "libc10_cuda.so");
  for (const Library* library : subject.load.added) {
    const std::string name = name_of(library->path);
    const Library* own = torch.library(name);
    const bool is_other_torch =
        is_torch_library(name) && (own == nullptr || own->real_path != library->real_path);
    const bool is_other_runtime = name.starts_with("libcudart") && cuda_major_of(name) != 0 &&
                                  cuda_major_of(name) != release_of(torch.cuda).first;
    if (library == &subject.library || (!is_other_torch && !is_other_runtime)) {
      continue;
    }
    Finding finding = cause_of_missing_library(name, circumstances(subject, &subject.library));
    if (is_other_torch && finding.code != Code::kCudaMissing) {
      finding = {Code::kTorchMixed,
                 "it would load a library of another torch than " + torch.description() + ".",
                 rebuild(subject) + ", or take that folder out of its RPATH and LD_LIBRARY_PATH."};
    }
    finding.evidence = {"it would load " + library->path};
    // A runtime of its own works for as long as it shares nothing with torch's.
    if (is_other_runtime && !uses_torch_cuda &&
        (!name.starts_with("libcudart.so") || torch.cuda.empty() || subject.inputs != nullptr)) {
      finding.severity = Severity::kWarning;
    }
    findings.push_back(finding);
  }
}

}  // namespace

void check_libraries(const Subject& subject, Findings& findings) {
  check_missing(subject, findings);
  check_found(subject, findings);
}

}  // namespace torchext
