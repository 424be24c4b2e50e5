#include "cli/command_line.h"

#include <getopt.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <numeric>

#include "base/bytes.h"
#include "cli/command.h"
#include "environment/installation.h"

namespace torchext {
namespace {

constexpr const Command* kCommands[] = {&kNew,     &kInstall,      &kToolkit, &kDoctor,
                                        &kExplain, &kInspect,      &kMerge,   &kRun,
                                        &kLaunch,  &kHostCompiler, &kLink,    &kCheckKernels};

int print_overview() {
  std::cout << "usage: torchext COMMAND ... | --cmake-dir | --version\n\n" << std::left;
  for (const Command* command : kCommands) {
    if (!command->example.empty()) {
      std::cout << "  " << std::setw(9) << command->name() << before(command->summary, ". ")
                << '\n';
    }
  }
  std::cout << "\n`torchext COMMAND --help` gives a command's options, and an example.\n";
  return kFine;
}

int print_help(const Command& command) {
  std::cout << "usage: torchext " << command.usage << "\n\n"
            << command.summary << "\n\n"
            << std::left;
  for (const Flag& flag : command.flags) {
    std::cout << "  " << std::setw(17) << flag.usage << flag.help << '\n';
  }
  std::cout << (command.example.empty() ? ""
                                        : concat({command.flags.empty() ? "" : "\n",
                                                  "example: ", command.example, "\n"}));
  return kFine;
}

// The Levenshtein distance.
std::size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    for (std::size_t column = 1, diagonal = row[0]++; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == other[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

const Command& command_named(const std::string& name) {
  std::string advice = "See torchext --help.";
  std::size_t nearest = name.size() > 3 ? 3 : 2;
  for (const Command* command : kCommands) {
    const std::size_t distance = name.size() > 2 && command->name().starts_with(name)
                                     ? 1
                                     : edit_distance(lower_case(name), command->name());
    if (name == command->name()) {
      return *command;
    }
    if (distance < nearest && !command->example.empty()) {
      nearest = distance;
      advice = concat({"Did you mean \"", command->name(), "\"?"});
    }
  }
  throw BadInput(concat({"unknown command \"", name, "\". ", advice}));
}

// `argv` starts with the command's name.
int run_command(const Command& command, int argc, char** argv) {
  const auto refuse = [&command](std::string_view problem) {
    throw BadInput(
        concat({command.name(), " ", problem, ". See torchext ", command.name(), " --help."}));
  };
  Words names;
  names.reserve(command.flags.size());  // `options` points into it.
  std::vector<option> options{{"help", no_argument, nullptr, 'h'}};
  for (const Flag& flag : command.flags) {
    const std::string& name = names.emplace_back(before(flag.usage.substr(2), " "));
    options.push_back({name.c_str(), flag.usage.contains(" ") ? required_argument : no_argument,
                       nullptr, name == "output" ? 'o' : 256 + static_cast<int>(names.size())});
  }
  options.emplace_back();

  Arguments arguments;
  if (char** dashes = std::find(argv, argv + argc, std::string_view("--"));
      command.operands.passes_on && dashes != argv + argc) {
    arguments.passed_on.assign(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  const char* letters = command.operands.description == kCommandLine.description ? "+:ho:" : ":ho:";
  for (int key = 0; (key = getopt_long(argc, argv, letters, options.data(), nullptr)) != -1;) {
    const auto known =
        std::ranges::find_if(options, [key](const option& one) { return one.val == key; });
    if (key == 'h') {
      return print_help(command);
    }
    if (known == options.end()) {
      const int letter = key == 'o' ? key : optopt;
      const std::string given = letter > 0 && letter < 256
                                    ? std::string{'-', static_cast<char>(letter)}
                                    : argv[optind - 1];
      refuse((key == ':' ? "needs a value for " : "does not take ") + given);
    }
    // An unset shell variable must not pass for the default. Builds do pass empty values.
    if (optarg != nullptr && *optarg == '\0' && !command.example.empty()) {
      refuse(concat({"needs a value, but --", known->name, " is empty"}));
    }
    arguments.options[known->name].emplace_back(optarg == nullptr ? "" : optarg);
  }
  arguments.operands.assign(argv + optind, argv + argc);
  if (const auto& wanted = command.operands;
      arguments.operands.size() < wanted.fewest || arguments.operands.size() > wanted.most) {
    refuse(concat({"takes ", wanted.description}));
  }
  if (arguments.has("python") && arguments.has("torch")) {
    refuse("takes --python or --torch, not both");
  }
  return command.run(arguments);
}

int run_tool(int argc, char** argv) {
  // Options may stand before the command.
  for (int place = 2;
       place < argc && argv[1][0] == '-' && !starts_with_any(argv[1], {"-h", "--help"}); ++place) {
    if (std::ranges::any_of(kCommands,
                            [&](const Command* one) { return one->name() == argv[place]; })) {
      std::rotate(argv + 1, argv + place, argv + place + 1);
    }
  }
  const std::string first =
      argc > 1 ? argv[1] : throw BadInput("give a command. See torchext --help.");
  if (first == "--help" || first == "-h" || first == "help") {
    return argc > 2 ? print_help(command_named(argv[2])) : print_overview();
  }
  if (first == "--version" || first == "--cmake-dir") {
    std::cout << (first == "--version" ? "torchext " TORCHEXT_VERSION : cmake_package_folder())
              << '\n';
    return kFine;
  }
  return run_command(command_named(first), argc - 1, argv + 1);
}

}  // namespace

int run_command_line(int argc, char** argv) {
  try {
    const int status = run_tool(argc, argv);
    if (!std::cout.flush()) {
      throw BadInput("cannot write to standard output");
    }
    return status;
  } catch (const std::exception& error) {
    std::cerr << "torchext: " << printable(error.what()) << '\n';
    return kBadUsage;
  }
}

}  // namespace torchext
