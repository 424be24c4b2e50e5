#include <cstdio>
#include <fstream>
#include <iostream>

#include "base/child.h"
#include "base/files.h"
#include "base/variables.h"
#include "cli/command.h"
#include "cli/report.h"
#include "compile/command/link_command.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

// A temporary file, removed at the end of the scope unless it was renamed.
struct Draft {
  explicit Draft(std::string draft_path) : path(std::move(draft_path)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { std::remove(path.c_str()); }

  const std::string path;
};

void move_file(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) {
    throw BadInput(concat({"cannot rename ", from, " to ", to, ": ", std::strerror(errno)}));
  }
}

// The load guards need the op namespaces before any of the library's code has run.
void record_namespaces(const Library& library, const std::string& path, const LinkInputs& inputs) {
  const auto room = namespace_note(library.elf);
  if (!room) {
    return;
  }
  const auto names = op_namespaces(library, &inputs);
  std::string text = join({names.begin(), names.end()});
  if (text.size() > room->size()) {
    throw BadInput(
        concat({library.path, ": the names of its TORCH_LIBRARY namespaces take more than ",
                std::to_string(room->size()), " bytes"}));
  }
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  if (!(file.seekp(room->data() - library.file.bytes().data()) << text << std::flush)) {
    throw BadInput(library.path + ": it cannot be written");
  }
}

Findings audit(const Library& library, const LinkInputs& inputs, const Arguments& arguments) try {
  if (arguments["python"].empty() && arguments["torch"].empty()) {
    return {};
  }
  Target target = find_target(arguments["python"], arguments["torch"]);
  target.process.fall_back_on(inputs.shared_libraries());
  Subject subject = examine(target, library);
  subject.inputs = &inputs;
  subject.package = {};
  Findings findings = check_load(subject);
  allow(findings, arguments["allow"]);
  return condense(findings);
} catch (const OutOfAddressSpace& error) {
  std::cerr << "warning: " << library.path << " is not audited: " << error.what() << '\n';
  return {};
}

int link_and_audit(const Arguments& arguments) {
  setenv("TORCHEXT_INTERFACE", "cmake", /*overwrite=*/0);
  const LinkCommand command(arguments.operands);
  // A stripped library no longer shows its registrations, and LTO's objects never did.
  const Draft with_symbols(command.output() + ".symbols");
  const auto unstripped = command.keeping_symbols(with_symbols.path);
  const bool has_unstripped_copy = unstripped && run_child(*unstripped).status == 0;

  const LinkResult result = command.run();
  if (result.status != 0) {
    // The first run's errors went straight to the user, apart from its list of files.
    const ChildResult again = run_child(arguments.operands);
    std::cerr << cause_of_failure(command.output(), again.output);
    if (again.status == 0) {
      std::remove(command.output().c_str());  // It is not audited.
    }
    return result.status;
  }
  if (unstripped && !has_unstripped_copy) {
    std::remove(command.output().c_str());
    throw BadInput(command.output() + ": it links only when stripped, so it cannot be audited");
  }
  // Until it has passed it has another name, so a build that is killed cannot take it as good.
  const Draft unaudited(command.output() + ".unaudited");
  move_file(command.output(), unaudited.path);
  if (!write_text(arguments["output"], join(result.inputs, "\n") + "\n")) {
    throw BadInput(arguments["output"] + ": it cannot be written");
  }

  const Library library(command.output(), unaudited.path);
  const LinkInputs inputs(result.inputs,
                          has_unstripped_copy ? open_library(with_symbols.path) : library);
  record_namespaces(library, unaudited.path, inputs);
  const Findings findings = audit(library, inputs, arguments);
  std::cerr << text_of(findings, wants_colour(STDERR_FILENO));
  if (has_error(findings)) {
    return kErrorFound;
  }
  move_file(unaudited.path, command.output());
  return kFine;
}

}  // namespace

const Command kLink{"link --output LIST [OPTION]... -- COMMAND...",
                    "Run a link, list what the linker read, and audit the result.",
                    "",
                    kCommandLine,
                    {{"--output LIST"}, kPythonFlag, kTorchFlag, {"--allow CODES"}},
                    link_and_audit};

}  // namespace torchext
