#include <algorithm>
#include <future>

#include "base/child.h"
#include "base/files.h"
#include "cli/command.h"
#include "cli/report.h"
#include "diagnose/survey/survey.h"
#include "embedded.h"

namespace torchext {
namespace {

bool is_wheel(const std::string& path) {
  return lower_case(path).ends_with(".whl") || read_text(path, 4) == "PK\3\4";
}

void add_folder(Survey& survey, const std::string& folder, const std::string& shown,
                const Target& target) {
  if (!survey.add_folder(folder)) {
    throw BadInput(concat({shown, ": it holds no 64-bit library for ", target.process.machine()}));
  }
}

// Adds to `all`, and returns the number of its libraries.
std::size_t check_wheel(const std::string& wheel, Target target, const Gpus& gpus, Findings& all) {
  const ScratchFolder scratch;
  const std::string python = target.python ? target.python->executable : "python3";
  const ChildResult child =
      run_child({python, "-I", "-S", "-c", kUnpackWheel, wheel, scratch.path()});
  if (child.status != 0) {
    throw BadInput(concat({wheel, ": ", child.status == 127 ? "unpacking it needs python3: " : "",
                           before(child.output, "\n")}));
  }
  target.process.overlay(
      scratch.path(),
      Words{folder_of(target.torch.root)} + (target.python ? target.python->import_path : Words()));
  Survey survey(target, gpus);
  add_folder(survey, scratch.path(), wheel, target);

  Findings findings = survey.findings();
  const auto rename = [&](std::string& text) { text = replace_all(text, scratch.path(), wheel); };
  for (auto& finding : findings) {
    for (auto* text : {&finding.file, &finding.message, &finding.fix}) {
      rename(*text);
    }
    std::for_each(finding.evidence.begin(), finding.evidence.end(), rename);
  }
  append(all, findings);
  return survey.library_count();
}

std::string summary(const Findings& findings, std::size_t libraries, const Target& target) {
  const auto errors = std::ranges::count_if(findings, is_error);
  return concat({errors == 0 ? "No" : std::to_string(errors), errors > 1 ? " errors" : " error",
                 " in ", std::to_string(libraries), libraries == 1 ? " library" : " libraries",
                 ", checked against ", target.torch.description(), "."});
}

int doctor(const Arguments& arguments) {
  const Gpus gpus = arguments.has("gpu") ? parse_gpus(join(arguments.all("gpu"), ",")) : Gpus();
  const Target target = find_target(arguments["python"], arguments["torch"]);
  // Trying nvcc takes longer than all the rest, so it runs meanwhile.
  auto machine = std::async(std::launch::async, [&] {
    return arguments.operands.empty() ? describe_machine(target) : MachineTable();
  });
  Findings findings;
  std::size_t in_wheels = 0;
  Survey survey(target, gpus);
  if (arguments.operands.empty()) {
    survey.add_environment();
  }
  for (const auto& path : arguments.operands) {
    if (is_folder(path)) {
      add_folder(survey, path, path, target);
    } else if (is_file(path) && is_wheel(path)) {
      in_wheels += check_wheel(path, target, gpus, findings);
    } else {
      survey.add_file(path);
    }
  }
  append(findings, survey.findings());
  allow(findings);
  findings = condense(findings);
  return report(findings, arguments.has("json"),
                summary(findings, in_wheels + survey.library_count(), target), machine.get());
}

}  // namespace

const Command kDoctor{
    "doctor [FILE|WHEEL|FOLDER]... [OPTION]...",
    "Tell whether these will load and run, and if not, why. Without a file: the whole environment.",
    "torchext doctor dist/myops.whl --gpu 9.0",
    {},
    {kPythonFlag,
     kTorchFlag,
     {"--gpu 9.0", "check kernels for these GPUs, and not for this machine's"},
     kJsonFlag},
    doctor};

}  // namespace torchext
