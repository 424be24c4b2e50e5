#include "compile/cache/header_text.h"

#include "base/text.h"

namespace torchext {

std::string without_includers(std::string_view headers) {
  std::string text = "# 0 \"<headers>\"\n";
  // Each part is a line marker, such as `# 12 "file" 1 3`, and the lines up to the next.
  while (!headers.empty()) {
    const auto part = before(headers, "\n# ");
    headers.remove_prefix(std::min(part.size() + 1, headers.size()));
    const auto marker = before(part, "\n");
    const auto lines = part.substr(marker.size());
    if (const auto last = lines.find_last_not_of(" \t\n"); last != std::string_view::npos) {
      // The flags 1 and 2 enter and leave a file.
      const auto flags = after_last(marker, "\"");
      text += marker.substr(0, marker.size() - flags.size());
      text += flags.substr(starts_with_any(flags, {" 1", " 2"}) ? 2 : 0);
      text.append(lines.substr(0, last + 1)) += '\n';
    }
  }
  return text;
}

std::string text_that_uses(const std::string& precompiled, const lean::LeanText& lean) {
  const std::string_view whole = lean.text;
  std::string text =
      concat({before(whole, "\n"), "\n#pragma GCC pch_preprocess \"", precompiled, "\"\n"});
  // The line markers say which file the rest is in, and GCC forgets these pragmas.
  for (std::string_view rest = whole.substr(0, lean.headers_size); rest.contains("\n");) {
    const auto line = before(rest, "\n");
    text.append(starts_with_any(line, {"# ", "#pragma pack", "#pragma GCC diagnostic",
                                       "#pragma GCC visibility"})
                    ? line
                    : "") += '\n';
    rest.remove_prefix(line.size() + 1);
  }
  return text.append(whole.substr(lean.headers_size));
}

}  // namespace torchext
