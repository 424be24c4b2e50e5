#include "cli/report.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "text/text.h"

namespace torchext {
namespace {

std::string message_with_evidence(const Finding& finding) {
  std::string text = printable(finding.message);
  for (const auto& line : finding.evidence) {
    text += "\n  " + printable(line);
  }
  return text;
}

void print_json(const Findings& findings) {
  auto list = nlohmann::json::array();
  for (const auto& finding : findings) {
    list.push_back({{"code", name_of(finding.code)},
                    {"severity", is_error(finding) ? "error" : "warning"},
                    {"file", finding.file},
                    {"message", message_with_evidence(finding)},
                    {"fix", printable(finding.fix)}});
  }
  std::cout << nlohmann::json{{"findings", list}}.dump(2, ' ', /*ensure_ascii=*/true,
                                                       nlohmann::json::error_handler_t::replace)
            << '\n';
}

}  // namespace

void print_text(std::ostream& out, const Findings& findings) {
  for (const auto& finding : findings) {
    out << (is_error(finding) ? "" : "warning: ") << printable(finding.file)
        << (finding.file.empty() ? "[" : " [") << name_of(finding.code)
        << "]: " << message_with_evidence(finding) << '\n'
        << printable(finding.fix) << "\n\n";
  }
}

int report(const Findings& findings, bool as_json, const std::string& summary) {
  if (as_json) {
    print_json(findings);
  } else {
    print_text(std::cout, findings);
    std::cout << printable(summary) << (summary.empty() ? "" : "\n");
  }
  return has_error(findings) ? kErrorFound : kFine;
}

}  // namespace torchext
