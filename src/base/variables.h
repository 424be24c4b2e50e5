#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace torchext {

// Empty if it is not set.
inline std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Whether what is written to this file descriptor may have colours.
inline bool wants_colour(int file) {
  return isatty(file) != 0 && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

}  // namespace torchext
