#include "cli/command.h"
#include "cli/report.h"
#include "diagnose/checks/kernels.h"
#include "environment/gpus.h"

namespace torchext {
namespace {

int check_each_library(const Arguments& arguments) {
  const auto gpu = parse_gpus(arguments["gpu"]).front();
  Findings findings;
  for (const auto& path : arguments.operands) {
    if (const auto finding = kernels_without_code(open_library(path), gpu);
        finding && is_error(*finding)) {
      findings.push_back(*finding);
    }
  }
  return report(findings, false,
                findings.empty() ? "Every kernel that is meant for this GPU has code for it." : "");
}

}  // namespace

const Command kCheckKernels{
    "check-kernels FILE... --gpu 90",
    "The second half of the test <name>.cuda: has every kernel code for this GPU?",
    "",
    {"files", 1},
    {{"--gpu 90"}},
    check_each_library};

}  // namespace torchext
