#pragma once

#include <string>
#include <vector>

namespace torchext {

struct ChildResult {
  int status = 0;      // 127 if it could not be started; 128 and more after a signal
  std::string output;  // standard output and error
};

// Runs a program from PATH, with no shell and no input, and waits for it.
ChildResult run_child(const std::vector<std::string>& command);

}  // namespace torchext
