#include <iostream>

#include "cli/commands.h"
#include "cli/report.h"
#include "diagnose/kernels.h"
#include "target/gpus.h"

namespace torchext {

int check_kernels(const Arguments& arguments) {
  const auto gpu = parse_gpus(arguments.gpu).front();
  Findings findings;
  for (const auto& path : arguments.files) {
    if (const auto finding = stranded_kernels(open_library(path), gpu);
        finding && is_error(*finding)) {
      findings.push_back(*finding);
    }
  }
  return report(findings, false,
                findings.empty() ? "Every kernel that is meant for this GPU has code for it." : "");
}

}  // namespace torchext
