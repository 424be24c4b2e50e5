#include "base/child.h"
#include "base/variables.h"
#include "cli/command.h"
#include "environment/installation.h"

namespace torchext {
namespace {

int run_rerouted(const Arguments& arguments) {
  const auto others = environment_variable("PYTHONPATH");
  const std::string path =
      concat({python_package_folder(), "/_startup", others.empty() ? "" : ":", others});
  setenv("PYTHONPATH", path.c_str(), 1);
  exec(arguments.operands);
}

}  // namespace

const Command kRun{"run -- COMMAND...",
                   "Run a command, and build what it would build with torch.utils.cpp_extension.",
                   "torchext run -- pip install --no-build-isolation torchsort",
                   kCommandLine,
                   {},
                   run_rerouted};

}  // namespace torchext
