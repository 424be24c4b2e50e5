#include "diagnose/survey/machine_table.h"

#include "base/child.h"
#include "environment/toolkit.h"

namespace torchext {
namespace {

// The lines of a program's output, without repeats; "none" if it does not run.
std::string answer_of(const Words& command, std::size_t most_lines) {
  const ChildResult child = run_child(command);
  Words lines;
  for (const auto line : split(child.status == 0 ? Bytes(child.output) : Bytes(), "\n")) {
    if (lines.size() < most_lines && !std::ranges::contains(lines, line)) {
      lines.emplace_back(line);
    }
  }
  return lines.empty() ? "none" : join(lines, "; ");
}

}  // namespace

MachineTable describe_machine(const Target& target) {
  const Torch& torch = target.torch;
  Toolkit toolkit;
  std::string builds;
  try {
    toolkit = find_toolkit(torch, target.python);
    const auto lines = split(toolkit.problem, "\n");
    const auto fix = std::ranges::find_if(
        lines, [](std::string_view line) { return line.contains("torchext toolkit"); });
    builds =
        torch.cuda.empty() ? "no: this torch is built without CUDA"
        : toolkit.nvcc.empty()
            ? concat({"no ", before(toolkit.problem, ":"), ". ", fix == lines.end() ? "" : *fix})
            : "yes";
  } catch (const BadInput& error) {
    builds = concat({"unknown: ", error.what()});
  }
  const auto nvidia = [](const std::string& fields) {
    return answer_of({"nvidia-smi", "--query-gpu=" + fields, "--format=csv,noheader"}, 8);
  };
  return {
      {"torch", torch.version + (torch.cuda.empty() ? ", without CUDA" : ", CUDA " + torch.cuda)},
      {"toolkit",
       toolkit.nvcc.empty() ? "none that suits" : toolkit.version + " (" + toolkit.folder() + ")"},
      {"compiler",
       answer_of({toolkit.cxx_compiler.empty() ? "c++" : toolkit.cxx_compiler, "--version"}, 1)},
      {"driver", nvidia("driver_version")},
      {"GPUs", nvidia("name,compute_cap")},
      {"builds CUDA", builds}};
}

}  // namespace torchext
