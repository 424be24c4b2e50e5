// Text for the terminal.
#pragma once

#include <string>
#include <vector>

namespace torchext {

// Replaces control codes (C0, DEL, and C1 in UTF-8), which a binary's strings could hold.
inline std::string printable(std::string text) {
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    if (byte < 0x20 || byte == 0x7F) {
      text[index] = '?';
    } else if (byte >= 0x80 && byte < 0xA0 && index > 0 && text[index - 1] == '\xC2') {
      text.replace(--index, 2, "?");
    }
  }
  return text;
}

inline std::string join(const std::vector<std::string>& words) {
  std::string text;
  for (const auto& word : words) {
    text += (text.empty() ? "" : " ") + word;
  }
  return text;
}

}  // namespace torchext
