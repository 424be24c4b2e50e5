#include <algorithm>

#include "cli/commands.h"
#include "cli/report.h"
#include "diagnose/survey.h"
#include "python/scripts.h"
#include "system/child.h"
#include "system/files.h"
#include "text/text.h"

namespace torchext {
namespace {

struct Outcome {
  Findings findings;
  std::size_t libraries = 0;

  void add(const Findings& more, std::size_t count) {
    findings.insert(findings.end(), more.begin(), more.end());
    libraries += count;
  }
};

bool is_wheel(const std::string& path) {
  return ends_with(lower_case(path), ".whl") || read_text(path, 4) == "PK\3\4";
}

void add_folder(Survey& survey, const std::string& folder, const std::string& shown,
                const Target& target) {
  if (!survey.add_folder(folder)) {
    throw BadInput(concat({shown, ": it holds no 64-bit library for ", target.process.machine()}));
  }
}

void check_wheel(const std::string& wheel, Target target, const Gpus& gpus, Outcome& outcome) {
  const ScratchFolder scratch;
  const std::string python = target.python ? target.python->executable : "python3";
  const ChildResult child =
      run_child({python, "-I", "-S", "-c", kUnpackWheel, wheel, scratch.path()});
  if (child.status != 0) {
    throw BadInput(concat({wheel, ": ", child.status == 127 ? "unpacking it needs python3: " : "",
                           before(child.output, "\n")}));
  }
  target.process.overlay(scratch.path(), folder_of(target.torch.root));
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
  outcome.add(findings, survey.library_count());
}

std::string summary(const Outcome& outcome, const Target& target) {
  const auto errors = std::count_if(outcome.findings.begin(), outcome.findings.end(), is_error);
  return concat({errors == 0 ? "No" : std::to_string(errors), errors > 1 ? " errors" : " error",
                 " in ", std::to_string(outcome.libraries),
                 outcome.libraries == 1 ? " library" : " libraries", ", checked against ",
                 target.torch.description(), "."});
}

}  // namespace

int doctor(const Arguments& arguments) {
  const Gpus gpus = arguments.gpu.empty() ? Gpus() : parse_gpus(arguments.gpu);
  const Target target = find_target(arguments.python, arguments.torch);
  Outcome outcome;
  Survey survey(target, gpus);
  if (arguments.files.empty()) {
    survey.add_environment();
  }
  for (const auto& path : arguments.files) {
    if (is_folder(path)) {
      add_folder(survey, path, path, target);
    } else if (is_file(path) && is_wheel(path)) {
      check_wheel(path, target, gpus, outcome);
    } else {
      survey.add_file(path);
    }
  }
  outcome.add(survey.findings(), survey.library_count());
  allow_as_the_environment_says(outcome.findings);
  outcome.findings = condense(outcome.findings);
  return report(outcome.findings, arguments.as_json, summary(outcome, target));
}

}  // namespace torchext
