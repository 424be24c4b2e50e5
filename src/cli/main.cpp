#include <getopt.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <limits>

#include "bytes/view.h"
#include "cli/commands.h"
#include "launcher/launch.h"
#include "launcher/lean_compile.h"
#include "project/installation.h"
#include "text/text.h"

namespace torchext {
namespace {

constexpr const char* kUsage = R"(usage: torchext inspect FILE [--json]
         the fingerprint, and what the binary holds
       torchext doctor [FILE|WHEEL|FOLDER]... [--python EXE | --torch DIR] [--gpu 9.0] [--json]
         will these load and run, and if not, why? Without a file: the whole environment
       torchext explain [--python EXE | --torch DIR] [--json] <LOG
         the cause of an error that is pasted or piped in
       torchext new DIR [--template ops|module|stable|libtorch] [--from URL]
         start a project
       torchext merge WHEEL WHEEL... -o DIR
         join one project's wheels for several versions of torch or CUDA
       torchext run -- COMMAND...
         run a command, and build what it would build with torch.utils.cpp_extension
       torchext --cmake-dir | --version | --help
)";

struct Command {
  std::string_view name;
  int (*run)(const Arguments&);
  std::size_t fewest_files, most_files;
  std::string_view options;  // as getopt_long gives them
  const char* takes;
};

constexpr auto kAny = std::numeric_limits<std::size_t>::max();
constexpr std::array<Command, 7> kCommands{{
    {"inspect", inspect, 1, 1, "j", "one file, and --json"},
    {"doctor", doctor, 0, kAny, "ptgj", "files, --python or --torch, --gpu and --json"},
    {"explain", explain, 0, 0, "ptj", "the log on standard input, --python or --torch, and --json"},
    {"new", new_project, 1, 1, "kf", "one folder, --template and --from"},
    {"merge", merge, 2, kAny, "o", "two or more wheels, and -o DIR"},
    {"link", link_and_audit, 1, kAny, "ptao",
     "-o LIST, --python or --torch, --allow, then -- and a link command"},
    {"check-kernels", check_kernels, 1, kAny, "g", "files, and --gpu 90"},
}};

int usage_error(const std::string& problem) {
  std::cerr << "torchext: " << printable(problem) << '\n' << kUsage;
  return kBadUsage;
}

int run(int argc, char** argv) {
  // The build's own commands, whose arguments are a compiler's.
  if (argc > 2 && argv[1] == std::string_view("launch")) {
    return launch(CompileCommand({argv + 2, argv + argc}));
  }
  if (argc > 2 && argv[1] == std::string_view("host-compiler")) {
    return run_host_compiler({argv + 2, argv + argc});
  }
  if (argc > 1 && argv[1] == std::string_view("run")) {
    char** command = argv + (argc > 2 && argv[2] == std::string_view("--") ? 3 : 2);
    Arguments arguments;
    arguments.files.assign(command, argv + argc);
    return *command == nullptr || **command == '-' ? usage_error("run takes --, then a command")
                                                   : run_rerouted(arguments);
  }
  const std::array<option, 12> options{{{"json", no_argument, nullptr, 'j'},
                                        {"python", required_argument, nullptr, 'p'},
                                        {"torch", required_argument, nullptr, 't'},
                                        {"gpu", required_argument, nullptr, 'g'},
                                        {"allow", required_argument, nullptr, 'a'},
                                        {"template", required_argument, nullptr, 'k'},
                                        {"from", required_argument, nullptr, 'f'},
                                        {"output", required_argument, nullptr, 'o'},
                                        {"cmake-dir", no_argument, nullptr, 'c'},
                                        {"help", no_argument, nullptr, 'h'},
                                        {"version", no_argument, nullptr, 'v'},
                                        {}}};
  Arguments arguments;
  std::string given;
  for (int flag = 0; (flag = getopt_long(argc, argv, "ho:", options.data(), nullptr)) != -1;) {
    given += static_cast<char>(flag);
    const std::string value = optarg == nullptr ? "" : optarg;
    if (optarg != nullptr && value.empty() && flag != 'a') {
      const auto* empty = std::find_if(options.begin(), options.end(),
                                       [flag](const option& known) { return known.val == flag; });
      return usage_error(concat({"--", empty->name, " is empty"}));
    }
    switch (flag) {
      case 'j':
        arguments.as_json = true;
        break;
      case 'p':
        arguments.python = value;
        break;
      case 't':
        arguments.torch = value;
        break;
      case 'g':
        arguments.gpu += concat({arguments.gpu.empty() ? "" : ",", value});
        break;
      case 'a':
        arguments.allow = value;
        break;
      case 'k':
        arguments.kind = value;
        break;
      case 'f':
        arguments.from = value;
        break;
      case 'o':
        arguments.output = value;
        break;
      case 'c':
        std::cout << cmake_package_folder() << '\n';
        return kFine;
      case 'h':
        std::cout << kUsage;
        return kFine;
      case 'v':
        std::cout << "torchext " TORCHEXT_VERSION "\n";
        return kFine;
      default:
        std::cerr << kUsage;
        return kBadUsage;
    }
  }
  if (optind == argc) {
    return usage_error("give a command");
  }

  const std::string name = argv[optind];
  arguments.files.assign(argv + optind + 1, argv + argc);
  const auto* command = std::find_if(kCommands.begin(), kCommands.end(),
                                     [&name](const Command& known) { return known.name == name; });
  if (command == kCommands.end()) {
    return usage_error("unknown command \"" + name + "\"");
  }
  if (arguments.files.size() < command->fewest_files ||
      arguments.files.size() > command->most_files ||
      given.find_first_not_of(command->options) != std::string::npos ||
      (contains(given, "p") && contains(given, "t")) ||
      (contains(command->options, "o") && !contains(given, "o"))) {
    return usage_error(name + " takes " + command->takes);
  }
  return command->run(arguments);
}

}  // namespace
}  // namespace torchext

int main(int argc, char** argv) {
  try {
    const int status = torchext::run(argc, argv);
    if (!std::cout.flush()) {
      throw torchext::BadInput("cannot write to standard output");
    }
    return status;
  } catch (const std::exception& error) {
    std::cerr << "torchext: " << torchext::printable(error.what()) << '\n';
    return torchext::kBadUsage;
  }
}
