#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace torchext {

// Compute capabilities, 90 for 9.0.
using Gpus = std::vector<std::uint32_t>;

// From a list such as "8.6,9.0", "sm_90" or "90". Throws BadInput.
Gpus parse_gpus(std::string_view text);

// This machine's, as nvidia-smi lists them; none if it does not run.
const Gpus& local_gpus();

}  // namespace torchext
