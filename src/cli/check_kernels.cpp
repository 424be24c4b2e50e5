#include <algorithm>
#include <iostream>

#include "cli/binary.h"
#include "cli/commands.h"
#include "cli/text.h"

namespace torchext {
namespace {

// Whether torch_add_cuda_sources built this code, for some GPUs only.
bool is_subset(const Binary& binary, const Architectures& code) {
  const nlohmann::json::json_pointer place("/cuda/subsets");
  if (!binary.fingerprint.contains(place)) {
    return false;
  }
  const auto& subsets = binary.fingerprint.at(place);
  return std::find(subsets.begin(), subsets.end(), nlohmann::json(names(code))) != subsets.end();
}

// The architectures of the first source file whose kernels cannot run on `gpu`, or nothing.
const Architectures* stranded_code(const Binary& binary, std::uint32_t gpu) {
  const auto runs = [gpu](const Architectures& code) { return code.empty() || runs_on(code, gpu); };
  const auto& inputs = binary.relocatable_device_code;
  const bool driver_can_relink = !inputs.empty() && std::all_of(inputs.begin(), inputs.end(), runs);
  for (const auto& code : binary.device_code) {
    // A device link's result has its inputs' machine code and none of their PTX.
    const auto is_linked_from = [&code](const Architectures& input) {
      return std::includes(input.begin(), input.end(), code.begin(), code.end());
    };
    const bool relinked =
        driver_can_relink && std::any_of(inputs.begin(), inputs.end(), is_linked_from);
    if (!runs(code) && !relinked && !is_subset(binary, code)) {
      return &code;
    }
  }
  return nullptr;
}

}  // namespace

int check_kernels(const std::vector<std::string>& paths, std::uint32_t gpu) {
  const std::string capability = std::to_string(gpu / 10) + "." + std::to_string(gpu % 10);
  for (const auto& path : paths) {
    const Binary binary = read_binary(path);
    if (const auto* code = stranded_code(binary, gpu)) {
      std::cerr << printable(path) << " [gpu-arch]: some of its kernels are built for "
                << join(names(*code)) << " only, but this GPU is " << capability
                << ".\nRebuild every CUDA source and library in it with " << capability
                << ", or list those that are meant for other GPUs in torch_add_cuda_sources.\n";
      return kErrorFound;
    }
  }
  std::cout << "Every kernel that is meant for this GPU (" << capability << ") has code for it.\n";
  return kFine;
}

}  // namespace torchext
