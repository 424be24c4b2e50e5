// Advice in the terms of the interface that the user is in.
#pragma once

#include "base/text.h"
#include "base/variables.h"

namespace torchext {

// Builds name their interface in TORCHEXT_INTERFACE. Elsewhere it is not known, and both of the
// usual ones get their advice.
inline std::string advice(std::string_view cmake, std::string_view setup_py, std::string_view jit) {
  const auto interface = environment_variable("TORCHEXT_INTERFACE");
  return interface.empty() ? concat({"in setup.py, ", setup_py, "; in CMake, ", cmake})
                           : std::string(interface == "cmake" ? cmake
                                         : interface == "jit" ? jit
                                                              : setup_py);
}

// How to link the library `name`, whose CMake target is `target`.
inline std::string advise_link(std::string_view name, std::string_view target) {
  return advice(concat({"link ", target}), concat({"add \"", name, "\" to libraries"}),
                concat({"add \"-l", name, "\" to extra_ldflags"}));
}

}  // namespace torchext
