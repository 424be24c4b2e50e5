// The tests <name>.load and <name>.cuda, for a torch without Python.
//
//   smoke_test TORCHEXT TORCH_FOLDER LIBRARY load [OP]...
//   smoke_test TORCHEXT TORCH_FOLDER LIBRARY cuda COMMAND...
//
// The second runs COMMAND with the GPU's capability appended.

#include <ATen/core/dispatch/Dispatcher.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <torch/custom_class.h>
#include <unistd.h>

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

// The dispatcher's description of each op, by name.
using Registrations = std::map<std::string, std::string>;

Registrations registrations() {
  auto& dispatcher = c10::Dispatcher::singleton();
  Registrations all;
  for (const auto& name : dispatcher.getAllOpNames()) {
    if (const auto op = dispatcher.findOp(name)) {
      all[c10::toString(name)] = op->dumpState();
    }
  }
  return all;
}

// A kernel's line starts with its dispatch key, the only capitalised label.
std::string kernels(const std::string& description) {
  std::istringstream lines(description);
  std::string keys;
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && std::isupper(static_cast<unsigned char>(line[0])) != 0) {
      keys += (keys.empty() ? "" : ", ") + line.substr(0, line.find_first_of("[:"));
    }
  }
  return keys;
}

struct Subject {
  const char* tool;
  const char* torch_folder;
  std::string library;
};

void* load(const Subject& subject) {
  void* handle = dlopen(subject.library.c_str(), RTLD_NOW);
  if (handle == nullptr) {
    std::cerr << subject.library << " could not be loaded: " << dlerror() << '\n';
    if (fork() == 0) {
      execl(subject.tool, "torchext", "doctor", subject.library.c_str(), "--torch",
            subject.torch_folder, nullptr);
      _exit(EXIT_FAILURE);
    }
    wait(nullptr);
    std::exit(EXIT_FAILURE);
  }
  return handle;
}

// What is wrong with the op `wanted`, or nothing.
std::string judge_op(const std::string& wanted, const Registrations& added) {
  bool registered = false;
  bool has_schema = false;
  bool has_kernel = false;
  for (const auto& [name, description] : added) {
    if (name == wanted || name.substr(0, name.find('.')) == wanted) {
      registered = true;
      has_schema = has_schema || description.find("schema: (none)") == std::string::npos;
      has_kernel = has_kernel || !kernels(description).empty();
    }
  }
  if (!registered) {
    return "it does not register " + wanted;
  }
  if (!has_schema) {
    return wanted + " has kernels but no schema";
  }
  return has_kernel ? "" : wanted + " has no kernel";
}

int check_load(const Subject& subject, const std::vector<std::string>& wanted_ops) {
  Registrations before = registrations();
  const auto methods_before = torch::customClassSchemasForBCCheck().size();
  load(subject);

  Registrations added;
  bool is_empty = torch::customClassSchemasForBCCheck().size() == methods_before;
  for (const auto& [name, description] : registrations()) {
    if (before[name] != description) {
      added[name] = description;
      const std::string keys = kernels(description);
      is_empty = is_empty && keys.empty();
      std::cout << name << ": " << (keys.empty() ? "no kernel" : keys) << '\n';
    }
  }

  std::string problems;
  for (const auto& wanted : wanted_ops) {
    const std::string problem = judge_op(wanted, added);
    problems += (problems.empty() || problem.empty() ? "" : "; ") + problem;
  }
  if (problems.empty() && is_empty) {
    problems = "it registers no kernel";
  }
  if (!problems.empty()) {
    std::cerr << "[ops-missing]: " << subject.library << " loads, but " << problems
              << ".\nPut the file that registers it in SOURCES, or in a torch_add_library.\n";
    return EXIT_FAILURE;
  }
  std::cout << subject.library << " loads.\n";
  return EXIT_SUCCESS;
}

int check_cuda(const Subject& subject, std::vector<char*> command) {
  void* symbol = dlsym(load(subject), "torchext_cuda_smoke_test");
  if (symbol == nullptr) {
    std::cerr << dlerror() << '\n';
    return EXIT_FAILURE;
  }
  int capability = 0;
  if (const int status = reinterpret_cast<int (*)(int*)>(symbol)(&capability); status != 0) {
    return status;
  }
  std::string gpu = std::to_string(capability);
  command.insert(command.end(), {gpu.data(), nullptr});
  execv(command.front(), command.data());
  std::perror(command.front());
  return EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) {
    std::cerr
        << "usage: smoke_test TORCHEXT TORCH_FOLDER LIBRARY (load [OP]... | cuda COMMAND...)\n";
    return 2;
  }
  const Subject subject{argv[1], argv[2], argv[3]};
  if (std::string(argv[4]) == "cuda") {
    return check_cuda(subject, {argv + 5, argv + argc});
  }
  return check_load(subject, {argv + 5, argv + argc});
}
