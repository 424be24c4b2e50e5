#include <getopt.h>

#include <array>
#include <charconv>
#include <cstring>
#include <iostream>

#include "bytes/view.h"
#include "cli/commands.h"
#include "cli/text.h"

namespace torchext {
namespace {

constexpr const char* kUsage =
    "usage: torchext inspect FILE [--json]   the fingerprint, and what the binary holds\n"
    "       torchext --version | --help\n";

int usage_error(const std::string& problem) {
  std::cerr << "torchext: " << printable(problem) << '\n' << kUsage;
  return kBadUsage;
}

int run(int argc, char** argv) {
  const std::array<option, 5> options{{{"json", no_argument, nullptr, 'j'},
                                       {"gpu", required_argument, nullptr, 'g'},
                                       {"help", no_argument, nullptr, 'h'},
                                       {"version", no_argument, nullptr, 'v'},
                                       {}}};
  bool as_json = false;
  std::uint32_t gpu = 0;
  for (int flag = 0; (flag = getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    switch (flag) {
      case 'j':
        as_json = true;
        break;
      case 'g':
        std::from_chars(optarg, optarg + std::strlen(optarg), gpu);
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

  const std::string command = argv[optind];
  const std::vector<std::string> files(argv + optind + 1, argv + argc);
  if (command == "inspect") {
    return files.size() == 1 && gpu == 0 ? inspect(files.front(), as_json)
                                         : usage_error("inspect takes one file, and --json");
  }
  if (command == "check-kernels") {
    return !files.empty() && gpu >= 10 ? check_kernels(files, gpu)
                                       : usage_error("check-kernels takes files, and --gpu 90");
  }
  return usage_error("unknown command \"" + command + "\"");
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
