#include "environment/target.h"

#include "base/files.h"
#include "base/text.h"

namespace torchext {
namespace {

using Visibility = Process::Visibility;

// NVIDIA's wheels, wherever on the import path they are: torch loads what it names itself.
void preload_cuda_wheels(Target& target, const Interpreter& python) {
  const std::string source = read_text(target.torch.root + "/__init__.py");
  auto folders = python.import_path;
  folders.insert(folders.begin(), folder_of(target.torch.root));
  const auto major = before(target.torch.cuda, ".");
  for (const auto& folder : folders) {
    for (const auto& path : matching_paths(folder, "nvidia/*/lib/lib*.so.*")) {
      const std::string name = name_of(path);
      const unsigned own_major = cuda_major_of(name);
      if (source.contains(concat({"\"", before(name, ".so."), ".so."})) &&
          (own_major == 0 || std::to_string(own_major) == major) &&
          target.process.loaded(name) == nullptr && try_library(path) != nullptr) {
        target.process.load(open_library(path), Visibility::kLocal);
      }
    }
  }
}

void load_torch(Target& target) {
  const auto load = [&target](const std::string& path, Visibility visibility) {
    if (const Library* library = try_library(path)) {
      target.torchs_loads.push_back(target.process.load(*library, visibility));
    }
  };
  const Torch& torch = target.torch;
  if (target.python) {
    if (const Library* program = try_library(real_path(target.python->executable))) {
      target.process.start(*program);
    }
  }
  // torch preloads NVIDIA's wheels only if this library does not load without them. Newer versions
  // preload the rest after it.
  const std::string first = torch.lib_dir + "/libtorch_global_deps.so";
  const bool may_preload = target.python && !torch.cuda.empty();
  if (const Library* library = may_preload ? try_library(first) : nullptr;
      library != nullptr &&
      !Process(target.process).load(*library, Visibility::kGlobal).missing_libraries.empty()) {
    preload_cuda_wheels(target, *target.python);
  }
  // Python makes these global, and so does a program that links them.
  load(first, Visibility::kGlobal);
  if (may_preload) {
    preload_cuda_wheels(target, *target.python);
  }
  for (const auto& module : matching_paths(torch.root, "_C.*so")) {
    load(module, Visibility::kLocal);
  }
  load(torch.lib_dir + "/libtorch.so", Visibility::kLocal);
  load(torch.lib_dir + "/libtorch_python.so", Visibility::kLocal);
}

}  // namespace

std::vector<const Library*> Target::torch_and_cuda_runtime() const {
  std::vector<const Library*> libraries = torch.libraries;
  for (const Library* library : process.all_loaded()) {
    if (name_of(library->path).starts_with("libcudart")) {
      libraries.push_back(library);
    }
  }
  return libraries;
}

std::pair<Torch, std::optional<Interpreter>> find_torch(const std::string& python,
                                                        const std::string& torch_folder) {
  std::optional<Interpreter> interpreter;
  if (torch_folder.empty()) {
    interpreter = describe_interpreter(python);
    if (interpreter->torch_dir.empty()) {
      throw BadInput(interpreter->executable + " has no torch: pass --python EXE or --torch DIR");
    }
  }
  return {read_torch(interpreter ? interpreter->torch_dir : torch_folder), interpreter};
}

Target find_target(const std::string& python, const std::string& torch_folder) {
  const auto [torch, interpreter] = find_torch(python, torch_folder);
  Target target{torch, interpreter, Process(torch.libraries.front()->elf.machine()), {}};
  load_torch(target);
  return target;
}

}  // namespace torchext
