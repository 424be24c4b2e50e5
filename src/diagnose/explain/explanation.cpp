#include "diagnose/explain/explanation.h"

#include <algorithm>

#include "base/files.h"
#include "binary/symbol.h"
#include "diagnose/checks/causes.h"
#include "diagnose/checks/checks.h"
#include "diagnose/survey/survey.h"

namespace torchext {
namespace {

// What the text alone leaves open.
const char* doubt_about(const Clue& clue, Code code) {
  if (clue.kind == Clue::Kind::kOperator) {
    return "why it did not load";
  }
  switch (code) {
    case Code::kTorchVersion:
      return "which torch is installed, or whether it has this symbol under the other string ABI";
    case Code::kCxx11Abi:
      return "the provider's ABI, or whether it has this symbol at all";
    case Code::kCudaVersion:
    case Code::kCudaMissing:
      return "torch's CUDA version, or whether it has one";
    case Code::kUnderlinked:
      return "whether a linked library has this symbol under the other string ABI";
    default:
      return "which libraries are installed";
  }
}

Finding missing_operator(const Clue& clue) {
  return {Code::kOpsMissing,
          "nothing has registered " + clue.name +
              ": its library did not load and the error was swallowed, "
              "or it is not installed, not imported, or lost its registrations in the link.",
          "Import its package first. If that is done, run `torchext doctor` on the package."};
}

Finding missing_symbol(const Clue& clue, const std::optional<NearMatch>& near,
                       Circumstances known) {
  const bool is_here = near && near->kind == NearMatch::Kind::kSame;
  if (clue.kind == Clue::Kind::kSymbolAtLoad && is_here && near->place != "libtorch_python.so") {
    return {Code::kTorchMixed,
            concat({torch_in(known),
                    " has this symbol: the error comes from another install, or the library is not "
                    "linked to ",
                    near->place, "."}),
            "Print torch.__file__ in the process that fails; if it is this torch, link " +
                near->place + ".",
            {concat({near->place, " has ", readable(near->name)})}};
  }
  // A link uses one torch's headers and libraries, unless the symbol's ABI says otherwise.
  known.built_for_this_torch = clue.kind == Clue::Kind::kSymbolAtLink && known.torch == nullptr;
  Finding finding = cause_of_missing_symbol(clue.name, near, known);
  if (known.torch == nullptr && finding.code == Code::kTorchVersion &&
      owner_of(clue.name) == Owner::kTorchCuda) {
    finding.message += " Or it is not linked to torch's CUDA libraries (underlinked).";
  }
  return finding;
}

// A fault of torch's own libraries or NVIDIA's, which no rebuild of an extension mends.
std::optional<Finding> cause_inside_torch(const Clue& clue) {
  const std::string file = name_of(clue.file);
  const bool is_nvidias = clue.file.contains("/nvidia/") ||
                          starts_with_any(file, {"libcublas", "libcudnn", "libcusparse",
                                                 "libcusolver", "libnccl", "libmkl_"});
  const bool only_torch_needs_it =
      clue.kind == Clue::Kind::kLibrary &&
      starts_with_any(clue.name, {"libcudnn", "libnccl", "libcupti", "libcusparseLt", "libnvshmem",
                                  "libmkl_", "libnvJitLink"});
  const bool is_systems = clue.kind == Clue::Kind::kVersion &&
                          starts_with_any(clue.name, {"GLIBC", "CXXABI_", "GCC_", "GOMP_"});
  if (clue.kind == Clue::Kind::kOperator || clue.kind == Clue::Kind::kSymbolAtLink || is_systems ||
      !(clue.is_in_import_of_torch || is_torch_library(file) || is_nvidias ||
        only_torch_needs_it)) {
    return std::nullopt;
  }
  const std::string evidence = concat({file.empty() ? "it" : file, " needs ", readable(clue.name)});
  const bool is_symbol = clue.kind == Clue::Kind::kSymbolAtLoad;
  if (is_symbol && !is_nvidias && owner_of(clue.name) == Owner::kPython) {
    return Finding{Code::kTorchMixed,
                   "this library of torch's is for another Python: it comes from a second "
                   "install, or this Python is older than torch needs (python-abi).",
                   "Take any other libtorch out of LD_LIBRARY_PATH. If there is none, update "
                   "Python, and reinstall torch with it.",
                   {evidence}};
  }
  if (is_symbol && !is_nvidias && is_torchs(owner_of(clue.name))) {
    return Finding{
        Code::kTorchMixed,
        "torch's own libraries come from two installs.",
        "Take any other libtorch out of LD_LIBRARY_PATH. If there is none, reinstall torch.",
        {evidence}};
  }
  if (clue.name.starts_with("iJIT_")) {
    return Finding{Code::kTorchBroken,
                   "this conda build of torch needs a symbol that MKL 2024.1 dropped.",
                   "conda install \"mkl<2024.1\"",
                   {evidence}};
  }
  return Finding{Code::kTorchBroken,
                 is_symbol || clue.kind == Clue::Kind::kVersion
                     ? "one of the libraries that torch needs is loaded in another version than "
                       "torch's own: from LD_LIBRARY_PATH, or from a wheel that overwrote it."
                     : "a library that torch needs is not found: a wheel of NVIDIA's or a conda "
                       "package is missing, or is in another version.",
                 "Try with LD_LIBRARY_PATH unset. If that does not help, reinstall torch with its "
                 "dependencies; `torchext doctor` gives the command.",
                 {evidence}};
}

Finding cause_of(const Clue& clue, const std::optional<NearMatch>& near, const Target* target) {
  if (auto finding = cause_inside_torch(clue)) {
    return *finding;
  }
  const Circumstances known{target == nullptr ? nullptr : &target->torch};
  switch (clue.kind) {
    case Clue::Kind::kLibrary:
      if (const Library* loaded = target == nullptr ? nullptr : target->process.loaded(clue.name)) {
        return {Code::kMissingLibrary,
                "it is loaded before torch, or in another environment: `import torch` brings in "
                "the library.",
                "Import torch first.",
                {"torch loads " + loaded->path}};
      }
      if (clue.name.contains("/torch_extensions/")) {
        return {Code::kNotBuilt,
                "the JIT build of " + clue.name + " failed earlier, or in another process.",
                "Look for the first error, above this one. To see it again, delete that folder, "
                "and run one process."};
      }
      if (clue.name.contains("/")) {
        return {Code::kMissingLibrary, clue.name + " does not exist.",
                "Build or install it, or correct the path."};
      }
      return cause_of_missing_library(clue.name, known);
    case Clue::Kind::kVersion:
      return cause_of_missing_version(clue.name, clue.provider.empty() ? "library" : clue.provider,
                                      known);
    case Clue::Kind::kOperator:
      return missing_operator(clue);
    default:
      return missing_symbol(clue, near, known);
  }
}

// doctor's errors for the files and packages that the log names, if they are on this machine.
Findings look_at_files(const std::vector<Clue>& clues, const Target& target) {
  Survey survey(target, {});
  std::set<std::string> seen;
  for (const auto& clue : clues) {
    const std::string package(before(clue.name, "::"));
    if (const Library* library = try_library(clue.file);
        library != nullptr && seen.insert(clue.file).second &&
        library->elf.machine() == target.process.machine()) {
      survey.add_file(clue.file);
    } else if (clue.kind == Clue::Kind::kOperator && target.python && seen.insert(package).second &&
               !package.empty() && std::ranges::all_of(package, is_identifier_letter)) {
      for (const auto& site : target.python->import_path) {
        survey.add_folder(concat({site, "/", package}));
      }
    }
  }
  Findings findings = survey.findings();
  std::erase_if(findings, std::not_fn(is_error));
  return findings;
}

}  // namespace

Findings explanation_of(const LogReader& log, const Target* target) {
  const auto& clues = log.clues();
  std::vector<std::optional<NearMatch>> near_matches(clues.size());
  Findings findings;
  if (target != nullptr) {
    std::vector<std::string_view> names;
    names.reserve(clues.size());
    for (const auto& clue : clues) {
      names.emplace_back(clue.name);
    }
    near_matches = find_near_matches(names, target->torch_and_cuda_runtime(), nullptr);
    findings = look_at_files(clues, *target);
  }
  const std::size_t seen_in_files = findings.size();
  for (Finding finding : log.findings()) {
    if (target != nullptr) {
      const Torch& torch = target->torch;
      finding.evidence.push_back(
          concat({"this is ", torch.description(),
                  torch.cuda.empty() ? ", without CUDA" : ", with CUDA ", torch.cuda}));
    }
    findings.push_back(std::move(finding));
  }
  for (std::size_t index = 0; index < clues.size(); ++index) {
    const Clue& clue = clues[index];
    // A finding from the file itself replaces the one from the log's text.
    const auto is_about_file = [&clue](const Finding& finding) {
      return finding.file == clue.file;
    };
    if (std::any_of(findings.begin(), findings.begin() + static_cast<std::ptrdiff_t>(seen_in_files),
                    is_about_file)) {
      continue;
    }
    Finding finding = cause_of(clue, near_matches[index], target);
    finding.file = clue.file;
    if (target == nullptr && finding.code != Code::kNotBuilt) {
      finding.evidence.push_back(concat({"the text does not tell ", doubt_about(clue, finding.code),
                                         "; pass --python or --torch"}));
    }
    findings.push_back(std::move(finding));
  }
  return condense(std::move(findings));
}

}  // namespace torchext
