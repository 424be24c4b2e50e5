#include <getopt.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <limits>

#include "bytes/view.h"
#include "cli/commands.h"
#include "launcher/launch.h"
#include "launcher/lean_compile.h"
#include "text/text.h"

namespace torchext {
namespace {

constexpr const char* kUsage = R"(usage: torchext inspect FILE [--json]
         the fingerprint, and what the binary holds
       torchext doctor [FILE|WHEEL|FOLDER]... [--python EXE | --torch DIR] [--gpu 9.0] [--json]
         will these load and run, and if not, why? Without a file: the whole environment
       torchext explain [--python EXE | --torch DIR] [--json] <LOG
         the cause of an error that is pasted or piped in
       torchext --version | --help
)";

struct Command {
  std::string_view name;
  int (*run)(const Arguments&);
  std::size_t fewest_files, most_files;
  std::string_view options;  // the first letter of each
  const char* takes;
};

constexpr auto kAny = std::numeric_limits<std::size_t>::max();
constexpr std::array<Command, 5> kCommands{{
    {"inspect", inspect, 1, 1, "j", "one file, and --json"},
    {"doctor", doctor, 0, kAny, "ptgj", "files, --python or --torch, --gpu and --json"},
    {"explain", explain, 0, 0, "ptj", "the log on standard input, --python or --torch, and --json"},
    {"audit", audit, 2, 2, "pta",
     "a library, a list of its inputs, --python or --torch, and --allow"},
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
  const std::array<option, 8> options{{{"json", no_argument, nullptr, 'j'},
                                       {"python", required_argument, nullptr, 'p'},
                                       {"torch", required_argument, nullptr, 't'},
                                       {"gpu", required_argument, nullptr, 'g'},
                                       {"allow", required_argument, nullptr, 'a'},
                                       {"help", no_argument, nullptr, 'h'},
                                       {"version", no_argument, nullptr, 'v'},
                                       {}}};
  Arguments arguments;
  std::string given;
  for (int flag = 0, index = 0;
       (flag = getopt_long(argc, argv, "h", options.data(), &index)) != -1;) {
    given += static_cast<char>(flag);
    const std::string value = optarg == nullptr ? "" : optarg;
    if (optarg != nullptr && value.empty() && flag != 'a') {
      return usage_error(concat({"--", options.at(index).name, " is empty"}));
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
      (contains(given, "p") && contains(given, "t"))) {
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
