#include "cli/command.h"
#include "environment/installation.h"
#include "environment/target.h"

namespace torchext {
namespace {

int install_packages(const Arguments& arguments) {
  const auto python = find_torch(arguments["python"], "").second;
  if (!python) {
    throw BadInput("install needs a Python that has torch: name one with --python");
  }
  exec_python_module("_install.command", Words{python->executable} + arguments.operands +
                                             Words{"--"} + arguments.passed_on);
}

}  // namespace

const Command kInstall{
    "install SPEC... [--python EXE] [-- PIP_OPTION...]",
    "Build packages from source for the active torch, and install them. A SPEC is a name, a folder "
    "or a git+ URL.",
    "torchext install torchsort",
    {"one or more packages", 1, std::numeric_limits<std::size_t>::max(), /*passes_on=*/true},
    {{"--python EXE", "install for this interpreter and its torch"}},
    install_packages};

}  // namespace torchext
