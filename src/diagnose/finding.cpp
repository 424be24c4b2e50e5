#include "diagnose/finding.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/variables.h"
#include "shared/patterns.h"

namespace torchext {

Code code_named(std::string_view name) {
  return static_cast<Code>(std::ranges::find(kCodeNames, name) - kCodeNames);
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
      if (lines.size() < kMostEvidence && !std::ranges::contains(lines, line)) {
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
  const std::string list = concat({codes, ",", environment_variable("TORCH_EXTENSION_ALLOW")});
  for (auto& finding : findings) {
    if (shared::is_allowed(list.c_str(), std::string(name_of(finding.code)))) {
      finding.severity = Severity::kWarning;
    }
  }
}

}  // namespace torchext
