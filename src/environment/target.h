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
  Process process;                       // after `import torch`, or after linking libtorch
  std::vector<LoadResult> torchs_loads;  // the steps of `import torch`, with no symbol bound yet

  std::vector<const Library*> torch_and_cuda_runtime() const;
};

// The torch in `torch_folder`, without Python, unless that is empty; else the torch of `python`,
// or of the active environment. Throws BadInput.
std::pair<Torch, std::optional<Interpreter>> find_torch(const std::string& python,
                                                        const std::string& torch_folder);
// The same, with its libraries loaded.
Target find_target(const std::string& python, const std::string& torch_folder);

}  // namespace torchext
