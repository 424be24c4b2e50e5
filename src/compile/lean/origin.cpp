#include "compile/lean/origin.h"

#include <charconv>

#include "base/files.h"
#include "base/text.h"

namespace torchext::lean {
namespace {

// A marker's path is a C string literal. Clang writes non-ASCII bytes in octal.
std::string unescaped_path(std::string_view spelled) {
  std::string path;
  for (std::size_t place = 0; place < spelled.size(); ++place) {
    unsigned byte = static_cast<unsigned char>(spelled[place]);
    if (byte == '\\' && place + 3 < spelled.size() && is_digit(spelled[place + 1])) {
      std::from_chars(&spelled[place + 1], &spelled[place + 1] + 3, byte, 8);
      place += 3;
    } else if (byte == '\\' && place + 1 < spelled.size()) {
      byte = static_cast<unsigned char>(spelled[++place]);
    }
    path += static_cast<char>(byte);
  }
  return path;
}

}  // namespace

Origins::Origins(const TorchFolders& torch_folders) {
  for (const auto& folder : torch_folders) {
    real_torch_folders_.push_back(real_path(folder) + "/");
  }
}

Origin Origins::of_marker(std::string_view marker) {
  if (!after_last(marker, "\"").contains("3")) {
    return Origin::kUser;
  }
  const auto path = marker.substr(marker.find('"') + 1);
  const auto folder = path.substr(0, path.rfind('/') + 1);
  const auto [entry, is_new] = by_spelled_folder_.try_emplace(folder);
  if (is_new) {
    entry->second = of_system_folder(unescaped_path(folder));
  }
  return entry->second;
}

Origin Origins::of_system_folder(const std::string& folder) const {
  const std::string real = real_path(folder) + "/";
  for (const auto& torch_folder : real_torch_folders_) {
    if (real.starts_with(torch_folder)) {
      return Origin::kTorch;
    }
  }
  return real.contains("/c++/") ? Origin::kStandard : Origin::kSystem;
}

}  // namespace torchext::lean
