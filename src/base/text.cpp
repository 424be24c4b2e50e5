#include "base/text.h"

#include <cctype>

namespace torchext {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [text](std::string_view start) { return text.starts_with(start); });
}

std::string_view before(std::string_view text, std::string_view separator) {
  return text.substr(0, text.find(separator));
}

std::string_view after_last(std::string_view text, std::string_view separator) {
  const auto place = text.rfind(separator);
  return place == std::string_view::npos ? text : text.substr(place + separator.size());
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string concat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const auto part : parts) {
    text += part;
  }
  return text;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const auto& word : words) {
    text.append(&word == words.data() ? "" : separator).append(word);
  }
  return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto place = text.find(from); place != std::string_view::npos; place = text.find(from)) {
    result.append(text.substr(0, place)).append(to);
    text.remove_prefix(place + from.size());
  }
  return result.append(text);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  int bytes_to_come = 0;  // of the current UTF-8 letter
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_c1 = byte >= 0x80 && byte < 0xA0;
    if (is_c1 && bytes_to_come > 0 && result.back() == '\xC2') {
      result.back() = '?';
    } else {
      result += byte < 0x20 || byte == 0x7F || (is_c1 && bytes_to_come <= 0) ? '?' : letter;
    }
    if (byte >= 0xC2) {
      bytes_to_come = byte >= 0xF0 ? 3 : byte >= 0xE0 ? 2 : 1;
    } else {
      bytes_to_come = byte >= 0x80 && bytes_to_come > 0 ? bytes_to_come - 1 : 0;
    }
  }
  return result;
}

std::string shell_word(std::string_view word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return is_identifier_letter(letter) || std::string_view("/.+-").contains({&letter, 1});
  });
  return is_plain ? std::string(word) : concat({"'", replace_all(word, "'", "'\\''"), "'"});
}

}  // namespace torchext
