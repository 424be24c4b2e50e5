#include <iostream>
#include <map>

#include "base/bytes.h"
#include "base/files.h"
#include "cli/command.h"
#include "embedded.h"
#include "environment/installation.h"

namespace torchext {
namespace {

constexpr std::string_view kPythonKeywords =
    " False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield ";

// torch's own op namespaces, and the likelier of the modules that an import would find first.
constexpr std::string_view kTakenNames =
    " aten prim prims c10d cuda quantized sparse torch triton numpy pytest pip wheel cmake ninja "
    "array code copy io math operator os random select signal site statistics string sys test "
    "time token trace types ";

std::string package_name(const std::string& folder) {
  std::string name = replace_all(name_of(folder), "-", "_");
  std::string problem;
  if (name.empty() || is_digit(name[0]) || name[0] == '_' || name.back() == '_' ||
      !std::ranges::all_of(name, is_identifier_letter)) {
    problem =
        "an identifier takes ASCII letters, digits and _ (or -), starts with a letter, and ends "
        "with a letter or digit";
  } else if (kPythonKeywords.contains(" " + name + " ")) {
    problem = "it is a keyword of Python, not an identifier";
  } else if (kTakenNames.contains(" " + name + " ")) {
    problem = "Python, torch or a build tool has that name already";
  }
  if (!problem.empty()) {
    throw BadInput(concat({"\"", name_of(folder), "\" cannot name a package: ", problem}));
  }
  return name;
}

// Folders of templates/. A later one's files replace an earlier one's.
std::vector<std::string> layers_of(const std::string& kind) {
  if (kind == "ops" || kind == "module") {
    return {"common", kind};
  }
  if (kind == "stable" || kind == "libtorch") {
    return {"common", "ops", kind};
  }
  throw BadInput("there is no template \"" + kind + "\": choose ops, module, stable or libtorch");
}

int new_project(const Arguments& arguments) {
  const std::string& given = arguments.operands[0];
  const std::string folder = given.empty() ? "" : absolute_path(given);
  const std::string name = package_name(folder);
  const auto layers =
      layers_of(arguments["template"].empty() ? "ops" : lower_case(arguments["template"]));
  if (is_file(folder) || !matching_paths(folder, "*").empty() ||
      !matching_paths(folder, ".[!.]*").empty()) {
    throw BadInput(folder + " exists, and is not an empty folder");
  }
  const std::string url = arguments["from"].empty() ? own_origin() : as_url(arguments["from"]);

  std::map<std::string, std::string_view> files;
  for (const auto& layer : layers) {
    for (const auto& [path, text] : kTemplateFiles) {
      if (path.starts_with(layer + "/")) {
        files[replace_all(path.substr(layer.size()), "myproject", name)] = text;
      }
    }
  }
  for (const auto& [path, text] : files) {
    if (!write_text(folder + path,
                    replace_all(replace_all(text, "myproject", name), "file:///ORIGIN", url))) {
      throw BadInput(concat({"cannot write ", folder, path}));
    }
  }

  std::cout << "Made the package " << name << ". Next:\n  cd " << printable(shell_word(given))
            << "\n  pip install \".[test]\"\n  pytest\n";
  if (url.contains("file://")) {
    std::cout << "Its pyproject.toml takes TorchExtension from " << url
              << "\nBefore you build on another machine, put a URL there that it can reach.\n";
  }
  return kFine;
}

}  // namespace

const Command kNew{
    "new DIR [OPTION]...",
    "Start a project, named after its folder.",
    "torchext new myops --template stable",
    {"one folder", 1, 1},
    {{"--template KIND", "ops (the default), module, stable or libtorch"},
     {"--from URL", "where the project's builds get TorchExtension; a path will do"}},
    new_project};

}  // namespace torchext
