// Whose text a line of a preprocessed file is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace torchext::lean {

// A declaration whose tokens have several origins has the first of them.
enum class Origin : std::uint8_t {
  kUser,
  kSystem,    // a system header, or a macro of one
  kStandard,  // a header of the C++ standard library
  kTorch,     // with its pybind11: the only text that may be dropped
};

// The target torch's header folders, such as <prefix>/include/ATen.
using TorchFolders = std::vector<std::string>;

class Origins {
 public:
  explicit Origins(const TorchFolders& torch_folders);

  // From a line marker: # 12 "file" 1 3
  Origin of_marker(std::string_view marker);

 private:
  Origin of_system_folder(const std::string& folder) const;

  TorchFolders real_torch_folders_;
  std::unordered_map<std::string_view, Origin> by_spelled_folder_;
};

}  // namespace torchext::lean
