#include "diagnose/checks/subject.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"

namespace torchext {
namespace {

const std::vector<std::string>& files_of(const std::string& folder) {
  static std::map<std::string, std::vector<std::string>> folders;
  const auto [entry, is_new] = folders.try_emplace(folder);
  if (is_new) {
    entry->second = files_below(folder, {"__pycache__", "include"});
  }
  return entry->second;
}

// Some packages load a dependency from Python, in place of setting an RPATH.
std::string preloaded_by_own_package(const Package& package, std::string_view name) {
  if (!package.distribution && !is_file(package.folder + "/__init__.py")) {
    return "";
  }
  const auto& files = files_of(package.folder);
  const auto library =
      std::ranges::find_if(files, [name](const auto& path) { return name_of(path) == name; });
  // The code may fill in a version at the end of the name.
  const auto stem =
      before(name, ".").substr(0, before(name, ".").find_last_not_of("0123456789") + 1);
  const auto names_it = [stem](const std::string& path) {
    return path.ends_with(".py") && read_text(path).contains(stem);
  };
  return library != files.end() && std::ranges::any_of(files, names_it) ? *library : "";
}

// Importing the package foo loads its libfoo.so, and packages that build on it rely on that.
std::string preloaded_by_its_package(const Subject& subject, std::string_view name) {
  if (!subject.target.python || !subject.package.distribution || !name.starts_with("lib")) {
    return "";
  }
  const std::string folder =
      concat({subject.target.python->site_dir, "/", before(name, ".").substr(3)});
  for (const char* place : {"/", "/lib/"}) {
    if (std::string path = concat({folder, place, name});
        folder != subject.package.folder && is_file(path)) {
      return path;
    }
  }
  return "";
}

const Library* preloaded_by_package(const Subject& subject, std::string_view name) {
  const std::string own = preloaded_by_own_package(subject.package, name);
  return try_library(own.empty() ? preloaded_by_its_package(subject, name) : own);
}

}  // namespace

Subject examine(const Target& target, const Library& library) {
  const std::string& machine = target.process.machine();
  if (library.elf.machine() != machine) {
    throw BadInput(concat({"built for the CPU ", library.elf.machine(), ", but ",
                           target.torch.description(), " is for ", machine}));
  }
  Subject subject{target, library, read_fingerprint(library.elf), package_of(library.path), {}, {}};
  subject.load = Process(target.process).load_and_bind(library);

  Process process = target.process;
  for (const auto& missing : subject.load.missing_libraries) {
    const Library* found =
        is_torch_library(missing.name) ? nullptr : preloaded_by_package(subject, missing.name);
    if (found != nullptr && found->dynamic.soname == missing.name) {
      process.load(*found, Process::Visibility::kLocal);
      subject.preloaded.push_back(found);
    }
  }
  if (!subject.preloaded.empty()) {
    subject.load = process.load_and_bind(library);
  }
  return subject;
}

std::string rebuild(const Subject& subject) {
  const auto& distribution = subject.package.distribution;
  // A name such as "-r" would be an option in the commands below.
  if (!distribution || distribution->name.empty() || !is_identifier_letter(distribution->name[0])) {
    return "Rebuild it in this environment";
  }
  const std::string name = shell_word(distribution->name);
  const std::string version(before(subject.target.torch.version, "+"));
  if (distribution->is_conda) {
    return concat({"Install the build for this torch (conda install ", name, " ",
                   shell_word("pytorch=" + version), ")"});
  }
  if (distribution->torch_specifier.starts_with("==") && !distribution->is_built_here) {
    // Each of its releases is made for one torch, and may have no source package.
    return concat({"Install the build for this torch (pip install --upgrade ", name, " ",
                   shell_word("torch==" + version), ")"});
  }
  const auto& python = subject.target.python;
  std::string options;
  for (const auto& option : distribution->pip_options) {
    options += (options.empty() ? " -- " : " ") + shell_word(option);
  }
  return concat({"Rebuild it in this environment (torchext install ",
                 distribution->source.empty() ? "<its source>" : shell_word(distribution->source),
                 python && python->is_named ? " --python " + shell_word(python->executable) : "",
                 options, ")"});
}

std::string who(const Subject& subject, const Library* library) {
  return library->real_path == subject.library.real_path ? "it" : name_of(library->path);
}

bool imports_torch(const Library& library, bool counts_stable) {
  const auto imports = library.symbols.imports();
  return std::ranges::any_of(imports, [counts_stable](const Import& symbol) {
    return starts_with_any(symbol.name, {"_ZN3c10", "_ZNK3c10", "_ZN2at", "_ZN5torch"}) ||
           (counts_stable && symbol.name.starts_with("aoti_torch_"));
  });
}

bool uses_torch(const Library& library) {
  const auto& needed = library.dynamic.needed;
  return std::ranges::any_of(needed, is_torch_library) || read_fingerprint(library.elf) ||
         imports_torch(library, /*counts_stable=*/true);
}

}  // namespace torchext
