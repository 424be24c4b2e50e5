#include "diagnose/finding.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "system/environment.h"
#include "text/text.h"

namespace torchext {

const std::vector<std::string_view>& code_names() {
  static const auto names = split(
      "fingerprint-format torch-version cxx11-abi cuda-missing cuda-version python-abi torch-mixed "
      "host-compiler openmp-runtime glibc "
      "libstdcxx missing-library stable-abi underlinked stale-binary ops-duplicate gpu-arch "
      "pybind11-abi ops-missing",
      " ");
  return names;
}

std::string_view name_of(Code code) { return code_names().at(static_cast<std::size_t>(code)); }

bool has_error(const Findings& findings) {
  return std::any_of(findings.begin(), findings.end(), is_error);
}

Findings condense(Findings findings) {
  constexpr std::size_t kMostEvidence = 8;
  std::multimap<std::pair<bool, Code>, Finding> ordered;
  std::map<std::tuple<bool, Code, std::string>, Finding*> firsts;
  for (auto& finding : findings) {
    const std::pair rank(!is_error(finding), finding.code);
    Finding*& first = firsts[{rank.first, rank.second, finding.file}];
    if (first == nullptr) {
      first = &ordered.emplace(rank, std::move(finding))->second;
      continue;
    }
    first->severity = std::min(first->severity, finding.severity);
    for (auto& line : finding.evidence) {
      auto& lines = first->evidence;
      if (lines.size() < kMostEvidence &&
          std::find(lines.begin(), lines.end(), line) == lines.end()) {
        lines.push_back(std::move(line));
      }
    }
  }
  findings.clear();
  for (auto& entry : ordered) {
    findings.push_back(std::move(entry.second));
  }
  return findings;
}

void allow(Findings& findings, std::string_view codes) {
  const std::string text = lower_case(codes);
  const auto allowed = split(text, ",; \t\r\n\"'");
  for (auto& finding : findings) {
    if (std::find(allowed.begin(), allowed.end(), name_of(finding.code)) != allowed.end()) {
      finding.severity = Severity::kWarning;
    }
  }
}

void allow_as_the_environment_says(Findings& findings) {
  allow(findings, environment_variable("TORCH_EXTENSION_ALLOW"));
}

}  // namespace torchext
