// What the fingerprint, or else the wheel's metadata, says that the library needs.
// cmake/runtime/loader.py and guard/load_guard.h make the same comparisons.

#include <algorithm>

#include "diagnose/checks.h"
#include "symbol/symbol.h"
#include "text/text.h"

namespace torchext {
namespace {

void check_fingerprint(const Subject& subject, const Fingerprint& needs, Findings& findings) {
  const Torch& torch = subject.target.torch;
  const std::string here = torch.description();
  const auto refuse = [&](Code code, const std::string& needed, const std::string& found,
                          const std::string& other_fix) {
    findings.push_back({code, concat({"built for ", needed, ", but this is ", found, "."}),
                        concat({rebuild(subject), ", or: ", other_fix})});
  };

  if (!needs.unknown_part.empty()) {
    findings.push_back({Code::kFingerprintFormat,
                        concat({"its fingerprint has ", needs.unknown_part,
                                ", which torchext " TORCHEXT_VERSION " does not know."}),
                        "Upgrade TorchExtension, and check it again."});
    return;
  }

  const Release release = release_of(torch.version);
  const std::string floor = to_string(release_of(needs.torch_min));
  const std::string install = "pip install \"torch==" + floor + ".*\"";
  if (!needs.torch_exact.empty() && needs.torch_exact != torch.version) {
    refuse(Code::kTorchVersion, "torch " + needs.torch_exact, here, "install exactly that build");
  } else if (needs.is_stable_abi() && release < release_of(floor)) {
    refuse(Code::kTorchVersion, "torch " + floor + " or later", here,
           "pip install \"torch>=" + floor + "\"");
  } else if (!needs.torch_below.empty()) {
    if (release < release_of(floor) || release >= release_of(needs.torch_below)) {
      refuse(Code::kTorchVersion, "torch " + floor, here, install);
    } else if (!torch.is_release()) {
      refuse(Code::kTorchVersion, "a release of torch " + floor,
             "a nightly or vendor build, " + here, install);
    } else if (!needs.patch_version.empty() &&
               before(before(torch.version, "+"), ".post") != needs.patch_version &&
               subject.library.symbols.has_import(needs.patch_symbol)) {
      refuse(Code::kTorchVersion,
             concat({"torch ", needs.patch_version, ", whose ", demangle(needs.patch_symbol),
                     " it uses"}),
             here, "pip install \"torch==" + needs.patch_version + "\"");
    }
  }

  if (needs.cxx11_abi && *needs.cxx11_abi != torch.cxx11_abi) {
    const std::string needed = concat({"_GLIBCXX_USE_CXX11_ABI=", torch.cxx11_abi ? "0" : "1"});
    refuse(Code::kCxx11Abi, needed, concat({here, ", with ", torch.cxx11_abi ? "1" : "0"}),
           "install a torch with " + needed);
  }

  if (needs.cuda_major != 0 && needs.cuda_major != release_of(torch.cuda).first) {
    const std::string needed = "CUDA " + std::to_string(needs.cuda_major);
    refuse(torch.cuda.empty() ? Code::kCudaMissing : Code::kCudaVersion, needed,
           here + (torch.cuda.empty() ? ", without CUDA" : ", with CUDA " + torch.cuda),
           "install a " + needed + " build of torch");
  }

  if (const auto& python = subject.target.python) {
    const std::string found = concat({python->abi, " (", python->executable, ")"});
    if (!needs.python_abi.empty() && needs.python_abi != python->abi) {
      refuse(Code::kPythonAbi, needs.python_abi, found, "use that Python");
    } else if (!needs.python_min.empty() &&
               (release_of(python->version) < release_of(needs.python_min) ||
                contains(after_last(python->abi, "-"), "t"))) {
      refuse(Code::kPythonAbi, "Python " + needs.python_min + " or later, with a GIL", found,
             "use that Python");
    }
  }
}

// A build for another torch may lack no symbol, and still abort or give wrong results.
void check_metadata(const Subject& subject, const Distribution& distribution, Findings& findings) {
  const Torch& torch = subject.target.torch;
  if (distribution.accepts(release_of(torch.version))) {
    return;
  }
  const auto imports = subject.library.symbols.imports();
  if (std::any_of(imports.begin(), imports.end(), [](const Import& symbol) {
        return starts_with_any(symbol.name, {"_ZN3c10", "_ZNK3c10", "_ZN2at", "_ZN5torch"});
      })) {
    const std::string wanted = "torch" + distribution.torch_specifier;
    findings.push_back(
        {Code::kTorchVersion,
         concat({"built for ", wanted, ", but this is ", torch.description(), "."}),
         rebuild(subject) + ", or install " + wanted + ".",
         {concat({"its package, ", distribution.name, ", marks it as for ", wanted})}});
  }
}

}  // namespace

void check_requirements(const Subject& subject, Findings& findings) {
  if (subject.fingerprint) {
    check_fingerprint(subject, *subject.fingerprint, findings);
  } else if (subject.package.distribution) {
    check_metadata(subject, *subject.package.distribution, findings);
  }
}

}  // namespace torchext
