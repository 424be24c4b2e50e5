#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iostream>

#include "cli/commands.h"
#include "cli/report.h"
#include "diagnose/checks.h"
#include "system/files.h"
#include "text/text.h"

namespace torchext {
namespace {

// The load guards need them before any of the library's code has run.
void record_namespaces(const Library& library, const LinkInputs& inputs) {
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
  std::fstream file(library.path, std::ios::in | std::ios::out | std::ios::binary);
  if (!(file.seekp(room->data() - library.file.bytes().data()) << text << std::flush)) {
    throw BadInput(library.path + ": it cannot be written");
  }
}

Findings findings_for(const Arguments& arguments) {
  const Library& library = open_library(arguments.files[0]);
  const std::string list = read_text(arguments.files[1]);
  const auto paths = split(list, "\n");
  const LinkInputs inputs({paths.begin(), paths.end()});
  record_namespaces(library, inputs);
  if (arguments.python.empty() && arguments.torch.empty()) {
    return {};
  }
  const Target target = find_target(arguments.python, arguments.torch);
  Subject subject = examine(target, library);
  subject.inputs = &inputs;
  subject.package = {};
  Findings findings = check_load(subject);
  allow(findings, arguments.allow);
  allow_as_the_environment_says(findings);
  return condense(findings);
}

}  // namespace

int audit(const Arguments& arguments) {
  // Ninja would keep the library, and the next build would take it as good.
  const auto discard = [&arguments] { std::remove(arguments.files[0].c_str()); };
  try {
    const Findings findings = findings_for(arguments);
    print_text(std::cerr, findings);
    if (!has_error(findings)) {
      return kFine;
    }
  } catch (const std::exception&) {
    discard();
    throw;
  }
  discard();
  return kErrorFound;
}

}  // namespace torchext
