#pragma once

#include <iosfwd>

#include "diagnose/finding.h"

namespace torchext {

void print_text(std::ostream& out, const Findings& findings);

// Prints the findings as JSON, or as text followed by `summary`. Returns the exit status.
int report(const Findings& findings, bool as_json, const std::string& summary);

}  // namespace torchext
