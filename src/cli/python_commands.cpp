// The commands whose work is done by the pip package.

#include <cstdlib>

#include "cli/commands.h"
#include "project/installation.h"
#include "system/child.h"
#include "system/environment.h"
#include "text/text.h"

namespace torchext {

int merge(const Arguments& arguments) {
  python_package_folder();
  // -m would also import from the current folder.
  const char* script =
      "import sys; del sys.path[0]; from torch_extension_cmake._merge import main; main()";
  std::vector<std::string> command{own_interpreter(), "-c", script, arguments.output};
  command.insert(command.end(), arguments.files.begin(), arguments.files.end());
  become(command);
}

int run_rerouted(const Arguments& arguments) {
  const auto others = environment_variable("PYTHONPATH");
  const std::string path =
      concat({python_package_folder(), "/_startup", others.empty() ? "" : ":", others});
  setenv("PYTHONPATH", path.c_str(), 1);
  become(arguments.files);
}

}  // namespace torchext
