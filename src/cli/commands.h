// The commands. Each returns the exit status, or throws BadInput.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace torchext {

constexpr int kFine = 0;
constexpr int kErrorFound = 1;
constexpr int kBadUsage = 2;

int inspect(const std::string& path, bool as_json);

// The second half of the test <name>.cuda: does every kernel have code for this GPU?
int check_kernels(const std::vector<std::string>& paths, std::uint32_t gpu);

}  // namespace torchext
