#include "cli/report.h"

#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/variables.h"
#include "cli/command.h"
#include "diagnose/explain/clues.h"

namespace torchext {
namespace {

std::string message_with_evidence(const Finding& finding) {
  std::string text = printable(finding.message);
  for (const auto& line : finding.evidence) {
    text += "\n  " + printable(line);
  }
  return text;
}

void print_json(const Findings& findings, const MachineTable& machine) {
  auto list = nlohmann::json::array();
  for (const auto& finding : findings) {
    list.push_back({{"code", name_of(finding.code)},
                    {"severity", is_error(finding) ? "error" : "warning"},
                    {"file", finding.file},
                    {"message", message_with_evidence(finding)},
                    {"fix", printable(finding.fix)}});
  }
  nlohmann::json answer{{"findings", list}};
  for (const auto& [name, value] : machine) {
    answer["machine"][name] = value;
  }
  std::cout << answer.dump(2, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace)
            << '\n';
}

}  // namespace

std::string text_of(const Findings& findings, bool has_colour) {
  const auto styled = [has_colour](std::string_view style, const std::string& text) {
    return has_colour ? concat({"\033[", style, "m", text, "\033[0m"}) : text;
  };
  std::string text;
  for (const auto& finding : findings) {
    const std::string heading =
        concat({is_error(finding) ? "" : "warning: ", printable(finding.file),
                finding.file.empty() ? "[" : " [", name_of(finding.code), "]:"});
    text +=
        concat({styled(is_error(finding) ? "1;31" : "1;33", heading), " ",
                message_with_evidence(finding), "\n", styled("1", printable(finding.fix)), "\n\n"});
  }
  return text;
}

std::string cause_of_failure(const std::string& file, std::string_view output) {
  setenv("TORCHEXT_INTERFACE", "cmake", /*overwrite=*/0);
  LogReader log;
  log.feed(output);
  log.finish();
  Findings findings = condense(log.findings());
  if (!has_error(findings)) {
    return "";
  }
  findings[0].file = file;
  findings[0].evidence.clear();  // The output stands right above.
  return "\n" + text_of({findings[0]}, wants_colour(STDERR_FILENO));
}

int report(const Findings& findings, bool as_json, const std::string& summary,
           const MachineTable& machine) {
  if (as_json) {
    print_json(findings, machine);
  } else {
    std::cout << text_of(findings, wants_colour(STDOUT_FILENO)) << printable(summary)
              << (summary.empty() ? "" : "\n") << (machine.empty() ? "" : "\n");
    for (const auto& [name, value] : machine) {
      std::cout << std::left << std::setw(13) << name << printable(value) << '\n';
    }
  }
  return has_error(findings) ? kErrorFound : kFine;
}

}  // namespace torchext
