#include "compile/launch.h"

#include "cli/command.h"

namespace torchext {

const Command kLaunch{
    "launch [OPTION]... -- COMMAND...",
    "Run a compile when the machine has room, with lean headers if asked.",
    "",
    kCommandLine,
    {{"--cuda"},
     {"--lean"},
     {"--lock FILE"},
     {"--torch-headers DIR"},
     {"--cxx11-abi 0|1"},
     {"--default-standard STD"},
     {"--launcher-words COUNT"}},
    [](const Arguments& given) {
      return launch({{given.has("cuda"), given.has("lean"), given["lock"],
                      given.all("torch-headers"), given["cxx11-abi"], given["default-standard"],
                      std::strtoul(given["launcher-words"].c_str(), nullptr, 10)},
                     given.operands});
    }};

}  // namespace torchext
