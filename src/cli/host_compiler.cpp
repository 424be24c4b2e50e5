#include "cli/command.h"
#include "compile/toolchain/toolchain.h"

namespace torchext {

const Command kHostCompiler{
    "host-compiler COMMAND...",
    "Stand in for nvcc's host compiler during a lean compile.",
    "",
    kCommandLine,
    {},
    [](const Arguments& arguments) { return nvcc::run_host_compiler(arguments.operands); }};

}  // namespace torchext
