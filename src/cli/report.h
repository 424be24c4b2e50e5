#pragma once

#include "diagnose/finding.h"

namespace torchext {

std::string text_of(const Findings& findings, bool has_colour);

// Prints the findings as JSON, or as text followed by `summary`. Returns the exit status.
int report(const Findings& findings, bool as_json, const std::string& summary);

}  // namespace torchext
