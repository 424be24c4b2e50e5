#pragma once

#include <string>
#include <vector>

namespace torchext {

struct Interpreter {
  std::string executable;
  std::string version;  // "3.12"
  std::string abi;      // "cpython-312"
  std::string site_dir;
  std::string torch_dir;  // empty if it has no torch
  std::vector<std::string> import_path;
  bool is_isolated = false;  // by pip, for a build
  bool is_named = false;     // by the user, and so perhaps not the active one
};

// Asks `python`, or the active environment's if that is empty; it does not import torch.
// Throws BadInput.
Interpreter describe_interpreter(const std::string& python);

}  // namespace torchext
