#pragma once

#include "environment/target.h"

namespace torchext {

// What doctor ends with: torch, toolkit, compiler, driver, GPUs, and whether CUDA code can be
// built.
using MachineTable = std::vector<std::pair<std::string, std::string>>;
MachineTable describe_machine(const Target& target);

}  // namespace torchext
