#include "base/bytes.h"
#include "base/child.h"
#include "cli/command.h"
#include "environment/installation.h"

namespace torchext {
namespace {

int merge(const Arguments& arguments) {
  if (!arguments.has("output")) {
    throw BadInput("merge takes -o DIR, the folder of the merged wheel");
  }
  python_package_folder();  // Throws if pip did not install this copy.
  // -m would also import from the current folder.
  const char* script =
      "import sys; del sys.path[0]; from torch_extension_cmake._wheels.merge import main; main()";
  exec(Words{own_interpreter(), "-c", script, arguments["output"]} + arguments.operands);
}

}  // namespace

const Command kMerge{"merge WHEEL WHEEL... -o DIR",
                     "Join one project's wheels for several versions of torch or CUDA.",
                     "torchext merge dist-*/*.whl -o merged",
                     {"two or more wheels", 2},
                     {{"--output DIR", "or -o DIR: where the merged wheel goes"}},
                     merge};

}  // namespace torchext
