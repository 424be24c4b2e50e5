#pragma once

#include "diagnose/finding.h"
#include "diagnose/survey/machine_table.h"

namespace torchext {

std::string text_of(const Findings& findings, bool has_colour);

// Prints the findings as JSON, or as text followed by `summary`. Returns the exit status.
int report(const Findings& findings, bool as_json, const std::string& summary,
           const MachineTable& machine = {});

// The finding for a failed compile or link, as text; empty if its output names no known cause.
std::string cause_of_failure(const std::string& file, std::string_view output);

}  // namespace torchext
