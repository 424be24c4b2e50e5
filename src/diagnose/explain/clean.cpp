#include "diagnose/explain/clean.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace torchext {
namespace {

struct Replacement {
  std::string_view from, to;
};

constexpr std::array<Replacement, 22> kReplacements{{
    {"\r\n", "\n"}, {"\r", "\n"},      {"\t", " "},    {"\\r\\n", "\n"}, {"\\n", "\n"},
    {"\\t", " "},   {"\\\"", "\""},    {"\\'", "'"},   {"\\_", "_"},     {"\\/", "/"},
    {"\\\\", "\\"}, {"&quot;", "\""},  {"&#39;", "'"}, {"&#x27;", "'"},  {"&lt;", "<"},
    {"&gt;", ">"},  {"&amp;", "&"},    {"‘", "'"},     {"’", "'"},       {"“", "\""},
    {"”", "\""},    {"\xC2\xA0", " "},
}};

constexpr auto kIsSpecial = [] {
  std::array<bool, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    table[byte] = (byte < 0x20 && byte != '\n') || byte == '\\' || byte == '&' || byte == 0xE2 ||
                  byte == 0xC2;
  }
  return table;
}();

// The length of the colour or cursor code at the start of `text`, escaped or not; else 0.
std::size_t terminal_code_length(std::string_view text) {
  for (const std::string_view start : {"\x1B[", "\\x1b[", "\\u001b[", "\\033["}) {
    if (text.starts_with(start)) {
      return std::min(text.find_first_not_of("0123456789;?", start.size()), text.size() - 1) + 1;
    }
  }
  return 0;
}

// Handles the special byte at the start of `text`, and returns how many bytes that took.
std::size_t append_special(std::string& out, std::string_view text) {
  if (text.front() == '\0') {
    return std::min(text.find_first_not_of('\0'), text.size());
  }
  if (const auto length = terminal_code_length(text); length != 0) {
    return length;
  }
  for (const auto& [from, to] : kReplacements) {
    if (text.front() == from.front() && text.starts_with(from)) {
      out += to;
      return from.size();
    }
  }
  if (text.size() > 2 && starts_with_any(text, {"\xE2\x94", "\xE2\x95"})) {  // box drawing
    out += ' ';
    return 3;
  }
  if (static_cast<unsigned char>(text.front()) >= 0x20) {
    out += text.front();
  }
  return 1;
}

std::string unescaped(std::string_view raw) {
  std::string out;
  out.reserve(raw.size());
  while (!raw.empty()) {
    const auto plain =
        std::ranges::find_if(raw, [](unsigned char byte) { return kIsSpecial[byte]; }) -
        raw.begin();
    out.append(raw.substr(0, plain));
    raw.remove_prefix(plain);
    raw.remove_prefix(raw.empty() ? 0 : append_special(out, raw));
  }
  return out;
}

// "[rank0" or "(Worker pid=7", but not "(required by", "[abi:cxx11" or a finding's "[gpu-arch".
bool is_logger_tag(std::string_view tag) {
  if (tag.front() == '(') {
    return tag.contains("pid=");
  }
  return !tag.contains("abi") &&
         tag.find_first_not_of("[abcdefghijklmnopqrstuvwxyz-") != std::string_view::npos;
}

// The length of one thing that a logger or a quotation puts before a line; else 0.
std::size_t prefix_length(std::string_view line) {
  const char first = line.front();
  if (first == ' ' || first == '|' || starts_with_any(line, {"> ", ">> ", ">>> "})) {
    return 1;
  }
  const auto head = line.substr(0, 80);
  if (first == '[' || first == '(') {
    const auto end = head.find(first == '[' ? ']' : ')');
    if (end == std::string_view::npos || !is_logger_tag(head.substr(0, end))) {
      return 0;
    }
    return end + (head.substr(end + 1, 1) == ":" ? 2 : 1);
  }
  const auto word = before(head, " ");
  if (word.size() == head.size()) {
    return 0;
  }
  const bool is_time = (is_digit(first) || first == '#') &&
                       word.find_first_of("#:-/") != std::string_view::npos &&
                       word.find_first_not_of("0123456789#:.,+-/TZ") == std::string_view::npos;
  // Docker's step and seconds: "#8 12.34".
  if (const auto seconds = before(head.substr(word.size() + 1), " ");
      is_time && first == '#' &&
      seconds.find_first_not_of("0123456789.") == std::string_view::npos) {
    return word.size() + 1 + seconds.size();
  }
  const auto level = before(word, ":");
  const bool is_level = first < 'a' && (word == "E" || level == "INFO" || level == "DEBUG" ||
                                        level == "WARNING" || level == "ERROR");
  const auto after_name = head.find_first_not_of(' ', word.size());
  const bool is_service = after_name != std::string_view::npos && head[after_name] == '|';
  return is_time || is_level || is_service ? word.size() : 0;
}

}  // namespace

void append_cleaned(std::string& out, std::string_view raw) {
  const std::string text = unescaped(raw);
  for (std::string_view rest = text; !rest.empty();) {
    auto line = before(rest, "\n");
    const bool is_whole = line.size() < rest.size();
    rest.remove_prefix(line.size() + (is_whole ? 1 : 0));
    for (std::size_t length = 0; !line.empty() && (length = prefix_length(line)) != 0;) {
      line.remove_prefix(length);
    }
    out.append(is_whole ? line.substr(0, line.find_last_not_of(" |") + 1) : line);
    if (is_whole) {
      out += '\n';
    }
  }
}

}  // namespace torchext
