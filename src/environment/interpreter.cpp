#include "environment/interpreter.h"

#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/child.h"
#include "base/files.h"
#include "base/text.h"
#include "base/variables.h"
#include "embedded.h"

namespace torchext {
namespace {

// In the order that find_package uses.
std::string active_interpreter() {
  std::vector<std::string> folders;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment_variable(name); !prefix.empty()) {
      folders.push_back(concat({prefix, "/bin"}));
    }
  }
  for (const auto folder : split(environment_variable("PATH"), ":")) {
    folders.emplace_back(folder);
  }
  for (const auto& folder : folders) {
    for (const char* name : {"/python", "/python3"}) {
      if (is_file(folder + name)) {
        return folder + name;
      }
    }
  }
  throw BadInput("there is no Python on PATH: pass --python EXE or --torch DIR");
}

}  // namespace

Interpreter describe_interpreter(const std::string& python) {
  std::string program = python.empty() ? active_interpreter() : python;
  if (is_folder(program)) {
    program += "/bin/python";
  }
  // -c puts the current folder on the import path, where any json.py would be run.
  const std::string script =
      concat({"import sys\nsys.path[:] = filter(None, sys.path)\n", kDescribeInterpreter});
  const ChildResult child = run_child({program, "-B", "-c", script});
  // Start-up hooks may print too.
  const auto start = std::min(child.output.rfind("{\"executable\""), child.output.size());
  const auto answer = nlohmann::json::parse(before(Bytes(child.output).substr(start), "\n"),
                                            nullptr, /*allow_exceptions=*/false);
  if (child.status != 0 || !answer.is_object()) {
    const auto lines = split(child.output, "\n");
    throw BadInput(
        concat({program, " does not run as Python: ", lines.empty() ? "" : lines.back()}));
  }
  return {answer.at("executable"),  answer.at("version"),   answer.at("abi"),
          answer.at("site_dir"),    answer.at("torch_dir"), answer.at("import_path"),
          answer.at("is_isolated"), !python.empty()};
}

}  // namespace torchext
