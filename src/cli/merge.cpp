#include "base/bytes.h"
#include "cli/command.h"
#include "environment/installation.h"

namespace torchext {
namespace {

int merge(const Arguments& arguments) {
  if (!arguments.has("output")) {
    throw BadInput("merge takes -o DIR, the folder of the merged wheel");
  }
  exec_python_module("_wheels.merge", Words{arguments["output"]} + arguments.operands);
}

}  // namespace

const Command kMerge{"merge WHEEL WHEEL... -o DIR",
                     "Join one project's wheels for several versions of torch or CUDA.",
                     "torchext merge dist-*/*.whl -o merged",
                     {"two or more wheels", 2},
                     {{"--output DIR", "or -o DIR: where the merged wheel goes"}},
                     merge};

}  // namespace torchext
