// What the fingerprint, or else the wheel's metadata, says that the library needs.

#include "shared/requirements.h"
#include "binary/symbol.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

void check_fingerprint(const Subject& subject, const Fingerprint& fingerprint, Findings& findings) {
  if (!fingerprint.unknown_part.empty()) {
    findings.push_back({Code::kFingerprintFormat,
                        concat({"its fingerprint has ", fingerprint.unknown_part,
                                ", which torchext " TORCHEXT_VERSION " does not know."}),
                        "Upgrade TorchExtension, and check it again."});
    return;
  }

  const Torch& torch = subject.target.torch;
  const Interpreter python = subject.target.python.value_or(Interpreter());
  const shared::Install install{torch.root,
                                torch.version,
                                torch.cuda,
                                /*has_full_version=*/true,
                                torch.cuda.empty(),
                                torch.cxx11_abi,
                                python.version,
                                python.abi,
                                concat({python.abi, " (", python.executable, ")"})};
  const std::string symbol = shared::need(fingerprint.needs, "patch.if_imports");
  const bool imports_it = !symbol.empty() && subject.library.symbols.has_import(symbol);
  shared::check_requirements(
      fingerprint.needs, install, imports_it ? demangle(symbol) : "",
      [&](const char* code, const std::string& needed, const std::string& found,
          const std::string& other_fix) {
        findings.push_back({code_named(code),
                            concat({"built for ", needed, ", but this is ", found, "."}),
                            concat({rebuild(subject), ", or: ", other_fix})});
      });
}

// A build for another torch may lack no symbol, and still abort or give wrong results.
void check_metadata(const Subject& subject, const Distribution& distribution, Findings& findings) {
  const Torch& torch = subject.target.torch;
  if (distribution.accepts(release_of(torch.version))) {
    return;
  }
  if (imports_torch(subject.library, /*counts_stable=*/false)) {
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
