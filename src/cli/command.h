// A command of the tool. Each has a file of its own, and a place in command_line.cpp's list.
#pragma once

#include <limits>
#include <map>

#include "base/text.h"

namespace torchext {

constexpr int kFine = 0;
constexpr int kErrorFound = 1;
constexpr int kBadUsage = 2;

struct Arguments {
  Words operands;
  Words passed_on;                       // what follows --, for a command that passes it on
  std::map<std::string, Words> options;  // the values of each that was given, by its long name

  bool has(const char* name) const { return options.contains(name); }
  Words all(const char* name) const { return has(name) ? options.at(name) : Words(); }
  // The last value, or "".
  std::string operator[](const char* name) const { return (Words{""} + all(name)).back(); }
};

struct Flag {
  std::string_view usage;  // "--json", or "--python EXE" if it takes a value
  std::string_view help = {};
};

constexpr Flag kPythonFlag{"--python EXE", "use this interpreter and its torch"};
constexpr Flag kTorchFlag{"--torch DIR", "use this torch, without Python"};
constexpr Flag kJsonFlag{"--json", "print JSON"};

struct Operands {
  std::string_view description;  // follows "<command> takes"
  std::size_t fewest = 0;
  std::size_t most = std::numeric_limits<std::size_t>::max();
  bool passes_on = false;  // what follows -- is options for another program
};

// Options end where such a command starts.
constexpr Operands kCommandLine{"--, then a command", 1};

struct Command {
  std::string_view usage;  // starts with its name
  std::string_view summary;
  std::string_view example;  // empty for the commands that only builds run, which --help leaves out
  Operands operands;
  std::vector<Flag> flags;
  int (*run)(const Arguments&);  // returns the exit status, or throws BadInput

  std::string_view name() const { return before(usage, " "); }
};

extern const Command kNew, kInstall, kToolkit, kDoctor, kExplain, kInspect, kMerge, kRun;
extern const Command kLaunch, kHostCompiler, kLink, kCheckKernels;

}  // namespace torchext
