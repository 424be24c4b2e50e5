#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <iostream>

#include "cli/command.h"
#include "cli/report.h"
#include "diagnose/explain/explanation.h"

namespace torchext {
namespace {

// In pieces, because a log may be larger than memory, or a pipe.
void read_log(const std::string& path, LogReader& log) {
  const bool is_input = path == "-";
  const int file = is_input ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file >= 0 && isatty(file) != 0) {
    std::cerr << "Paste the error, then press Ctrl-D.\n";
  }
  std::string buffer(std::size_t{128} * 1024, '\0');
  for (ssize_t size = 0;
       (size = file < 0 ? -1 : ::read(file, buffer.data(), buffer.size())) != 0;) {
    if (size < 0) {
      throw BadInput(concat({is_input ? "standard input" : path, ": ", std::strerror(errno)}));
    }
    log.feed(Bytes(buffer).substr(0, size));
  }
  close(file);
  log.feed("\n\n");  // The next file does not continue this one's last line.
}

int explain(const Arguments& arguments) {
  std::optional<Target> target;
  if (arguments.has("python") || arguments.has("torch")) {
    target = find_target(arguments["python"], arguments["torch"]);
  }
  LogReader log;
  for (const auto& path : arguments.operands.empty() ? Words{"-"} : arguments.operands) {
    read_log(path, log);
  }
  log.finish();
  const Findings findings = explanation_of(log, target ? &*target : nullptr);
  return report(
      findings, arguments.has("json"),
      findings.empty() ? "No error of a torch extension is recognised in this text." : "");
}

}  // namespace

const Command kExplain{
    "explain [FILE]... [OPTION]...",
    "Name the cause of an error in these logs, or in what is pasted or piped in.",
    "pip install . 2>&1 | torchext explain",
    {},
    {kPythonFlag, kTorchFlag, kJsonFlag},
    explain};

}  // namespace torchext
