// What this process may use of the machine, within the limits of its control groups.
#pragma once

#include <cstddef>
#include <string>

namespace torchext {

struct Machine {
  std::size_t cores;
  std::size_t megabytes, free_megabytes;
};

// `root` holds proc/ and sys/.
Machine read_machine(const std::string& root = "");

// The memory that compiles may plan with, out of this much.
inline std::size_t usable(std::size_t megabytes) { return megabytes - megabytes / 5; }

// The positive number in an environment variable; `otherwise` if there is none.
std::size_t limit_from(const char* variable, std::size_t otherwise);

}  // namespace torchext
