#include "compile/command/depfile.h"

#include <charconv>

#include "base/files.h"
#include "base/text.h"

namespace torchext {

namespace {

std::string without_octal_escapes(const std::string& text) {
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
  return repaired;
}

std::size_t start_of_path(std::string_view text, std::size_t inside) {
  std::size_t start = inside;
  while (start > 0 && text[start - 1] != '\n' &&
         (text[start - 1] != ' ' || (start > 1 && text[start - 2] == '\\'))) {
    --start;
  }
  return start;
}

std::string escaped(std::string_view path) {
  return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
}

std::string with_parents_resolved(std::string_view text) {
  std::string repaired;
  for (std::size_t dots = 0; (dots = text.find("/../")) != std::string_view::npos;) {
    repaired += text.substr(0, dots + 3);
    text.remove_prefix(dots + 3);
    const std::size_t start = start_of_path(repaired, repaired.size());
    const std::string folder = replace_all(
        replace_all(replace_all(repaired.substr(start), "\\ ", " "), "\\#", "#"), "$$", "$");
    repaired.resize(start);
    repaired += escaped(real_path(folder));
  }
  return repaired.append(text);
}

}  // namespace

void repair_depfile(const std::string& depfile) {
  const std::string text = read_text(depfile, std::string::npos);
  const std::string repaired = with_parents_resolved(without_octal_escapes(text));
  if (repaired != text) {
    write_text(depfile, repaired);
  }
}

void repair_link_depfile(const std::string& depfile) {
  const std::string text = read_text(depfile, std::string::npos);
  std::string repaired;
  // Each line holds one path: `output: \`, `  input \` or `input:`.
  for (const auto line : split(text, "\n")) {
    auto path = line.substr(line.starts_with("  ") ? 2 : 0);
    path.remove_suffix(path.ends_with(" \\") ? 2 : 0);
    path.remove_suffix(path.ends_with(":") ? 1 : 0);
    repaired += is_file(std::string(path)) ? replace_all(line, path, escaped(path)) : line;
    repaired += '\n';
  }
  if (!text.empty()) {
    write_text(depfile, repaired);
  }
}

}  // namespace torchext
