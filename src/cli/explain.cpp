#include <unistd.h>

#include <cerrno>
#include <iostream>

#include "cli/commands.h"
#include "cli/report.h"
#include "diagnose/explanation.h"

namespace torchext {

int explain(const Arguments& arguments) {
  std::optional<Target> target;
  if (!arguments.python.empty() || !arguments.torch.empty()) {
    target = find_target(arguments.python, arguments.torch);
  }
  if (isatty(STDIN_FILENO) != 0) {
    std::cerr << "Paste the error, then press Ctrl-D.\n";
  }
  LogReader log;
  std::string buffer(std::size_t{128} * 1024, '\0');
  for (ssize_t size = 0; (size = ::read(STDIN_FILENO, buffer.data(), buffer.size())) != 0;) {
    if (size < 0) {
      throw BadInput(std::string("cannot read standard input: ") + std::strerror(errno));
    }
    log.feed(Bytes(buffer).substr(0, size));
  }
  log.finish();
  const Findings findings = explanation_of(log, target ? &*target : nullptr);
  return report(
      findings, arguments.as_json,
      findings.empty() ? "No error of a torch extension is recognised in this text." : "");
}

}  // namespace torchext
