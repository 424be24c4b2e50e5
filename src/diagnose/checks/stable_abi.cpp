// A STABLE_ABI build may use only the C functions that its oldest torch has.

#include "base/files.h"
#include "binary/symbol.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

using Floors = std::map<std::string, Release, std::less<>>;

// Each function is declared inside "#if TORCH_FEATURE_VERSION >= TORCH_VERSION_2_10_0" or the like.
void read_floors(const std::string& header, Floors& floors) {
  std::vector<Release> open_conditions{{}};
  for (const auto line : split(header, "\n")) {
    if (line.starts_with("#if")) {
      const std::string version = replace_all(after_last(line, ">= TORCH_VERSION_"), "_", ".");
      open_conditions.push_back(std::max(open_conditions.back(), release_of(version)));
    } else if (line.starts_with("#endif") && open_conditions.size() > 1) {
      open_conditions.pop_back();
    } else if (const auto code = before(line, "//"); code.contains("(")) {
      const auto words = split(before(code, "("), " *");
      if (!words.empty() && words.back().contains("torch_")) {
        floors.emplace(words.back(), open_conditions.back());
      }
    }
  }
}

Floors stable_functions(const Torch& torch) {
  Floors floors;
  const std::string csrc =
      folder_of(folder_of(folder_of(torch.header("torch/csrc/stable/c/shim.h"))));
  for (const auto& path :
       matching_paths(csrc, "{stable/c,inductor/aoti_torch/{c,generated}}/*.h")) {
    read_floors(read_text(path), floors);
  }
  return floors;
}

}  // namespace

void check_stable_abi(const Subject& subject, Findings& findings) {
  if (!subject.fingerprint || subject.fingerprint->stable_abi.empty()) {
    return;
  }
  const Torch& torch = subject.target.torch;
  const Release floor = release_of(subject.fingerprint->stable_abi);
  const Floors floors = stable_functions(torch);
  for (const Library* library : subject.load.added) {
    for (const Import& symbol : library->symbols.imports()) {
      const HashedName name(symbol.name);
      bool is_torchs_own = false;
      for (const Library* own : torch.libraries) {
        is_torchs_own = is_torchs_own || own->symbols.exports(name);
      }
      // torch also exports its copies of the standard library's templates, and of MKL.
      const bool is_stable = starts_with_any(symbol.name, {"aoti_", "torch_"});
      const auto added = floors.find(symbol.name);
      const std::string needs = concat({who(subject, library), " needs ", readable(symbol.name)});
      if (is_torchs_own && !is_stable && is_torchs(owner_of(symbol.name))) {
        findings.push_back(
            {Code::kStableAbi,
             "it is built with STABLE_ABI, but uses a symbol outside torch's stable set.",
             "Use only the headers under torch/csrc/stable and torch/headeronly, or drop "
             "STABLE_ABI.",
             {needs}});
      } else if (added != floors.end() && added->second > floor) {
        findings.push_back(
            {Code::kStableAbi,
             "it is built with STABLE_ABI " + to_string(floor) +
                 ", but uses a function of a later torch.",
             "Do without it, or raise STABLE_ABI to " + to_string(added->second) + ".",
             {needs + ", which is new in torch " + to_string(added->second)}});
      }
    }
  }
}

}  // namespace torchext
