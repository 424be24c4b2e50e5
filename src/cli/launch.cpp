#include "compile/launch.h"

#include <filesystem>
#include <iostream>

#include "base/files.h"
#include "cli/command.h"
#include "cli/report.h"

namespace torchext {
namespace {

int launch_and_explain(const Arguments& given) {
  const CompileCommand command(
      {given.has("cuda"), given.has("lean"), given["lock"], given.all("torch-headers"),
       given["cxx11-abi"], std::strtoul(given["launcher-words"].c_str(), nullptr, 10)},
      given.operands);
  const auto start = std::filesystem::file_time_type::clock::now();
  const ChildResult result = launch(command);
  std::string cause = result.status == 0 ? "" : cause_of_failure(command.source, result.output);

  // Compiles that were running when another failed print after it. If they print anything, they
  // repeat its cause, so that this is what the build ends with.
  const std::string latest = command.lock_file + ".failure";
  if (std::error_code absent; !cause.empty() && !command.lock_file.empty()) {
    write_text(latest, cause);
  } else if (!result.output.empty() && std::filesystem::last_write_time(latest, absent) > start) {
    cause = read_text(latest);
  }
  std::cerr << cause;
  return result.status;
}

}  // namespace

const Command kLaunch{"launch [OPTION]... -- COMMAND...",
                      "Run a compile when the machine has room, with lean headers if asked.",
                      "",
                      kCommandLine,
                      {{"--cuda"},
                       {"--lean"},
                       {"--lock FILE"},
                       {"--torch-headers DIR"},
                       {"--cxx11-abi 0|1"},
                       {"--launcher-words COUNT"}},
                      launch_and_explain};

}  // namespace torchext
