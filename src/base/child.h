#pragma once

#include "base/text.h"

namespace torchext {

struct ChildResult {
  int status = 0;                  // 127 if it could not be started; 128 and more after a signal
  std::string output;              // what was captured
  std::size_t peak_megabytes = 0;  // of its largest process
};

// What is not captured goes to this program's standard error.
enum class Capture { kOutputAndErrors, kOutput, kNothing };

// Runs a program from PATH, with no shell and no input, and waits for it.
ChildResult run_child(const Words& command, Capture capture = Capture::kOutputAndErrors);

// Replaces this process with the program. Throws BadInput if it cannot be started.
[[noreturn]] void exec(const Words& command);

}  // namespace torchext
