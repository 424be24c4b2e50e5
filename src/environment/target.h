#pragma once

#include <optional>

#include "environment/interpreter.h"
#include "environment/loader/process.h"
#include "environment/torch.h"

namespace torchext {

// Where a library is meant to load.
struct Target {
  Torch torch;
  std::optional<Interpreter> python;
  Process process;  // after `import torch`, or after linking libtorch
  // What torch itself lacks.
  std::vector<MissingLibrary> torchs_missing_libraries;

  std::vector<const Library*> torch_and_cuda_runtime() const;
};

// The torch in `torch_folder`, without Python, unless that is empty; else the torch of `python`,
// or of the active environment. Throws BadInput.
Target find_target(const std::string& python, const std::string& torch_folder);

}  // namespace torchext
