#include "launcher/depfile.h"

#include <charconv>

#include "system/files.h"

namespace torchext {

void undo_octal_escapes(const std::string& depfile) {
  const std::string text = read_text(depfile);
  std::string repaired;
  for (std::size_t place = 0; place < text.size(); ++place) {
    unsigned byte = 0;
    if (text[place] == '\\' && place + 3 < text.size()) {
      std::from_chars(&text[place + 1], &text[place + 4], byte, 8);
    }
    const bool is_escape = byte >= 0x80 && byte <= 0xFF;
    repaired += is_escape ? static_cast<char>(byte) : text[place];
    place += is_escape ? 3 : 0;
  }
  if (repaired != text) {
    write_text(depfile, repaired);
  }
}

}  // namespace torchext
