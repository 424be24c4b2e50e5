// The CUDA toolkit that suits a torch: finding it, and fetching one into the per-user cache.
#pragma once

#include <optional>

#include "environment/interpreter.h"
#include "environment/torch.h"

namespace torchext {

struct Toolkit {
  std::string nvcc, version;  // empty if none suits
  std::string problem;        // then a finding that says why
  std::string host_compiler, cxx_compiler;
  std::string architectures;  // those that it can build, as "75;80;90a"
  std::string standard;       // torch's C++ standard, such as "20"

  std::string folder() const;
};

// Asks the CMake package, so that the answer is that of a build. With `only`, it considers the
// toolkit in that folder alone. Throws BadInput if CMake does not run.
Toolkit find_toolkit(const Torch& torch, const std::optional<Interpreter>& python,
                     const std::string& only = "");

// The pip requirement that makes a toolkit for this torch; empty if NVIDIA has no such wheels.
std::string toolkit_requirement(const Torch& torch);

// Fetches a toolkit with pip, uv or conda, whose progress goes to standard error. It becomes
// visible only once it has built a program. Throws BadInput, which says what to install by hand.
void install_toolkit(const Torch& torch, const std::optional<Interpreter>& python);

}  // namespace torchext
