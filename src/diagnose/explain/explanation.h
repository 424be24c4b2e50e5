#pragma once

#include "diagnose/explain/clues.h"
#include "environment/target.h"

namespace torchext {

// The findings for a log. With a target they are checked against that install.
Findings explanation_of(const LogReader& log, const Target* target);

}  // namespace torchext
