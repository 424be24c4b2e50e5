// Small operations on text.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/ranges.h"

namespace torchext {

using Words = std::vector<std::string>;

inline Words operator+(Words left, const Words& right) {
  append(left, right);
  return left;
}

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline bool is_identifier_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts);

// The part before the first `separator`, and after the last; all of it if there is none.
std::string_view before(std::string_view text, std::string_view separator);
std::string_view after_last(std::string_view text, std::string_view separator);

// The pieces between any of `separators`, empty ones left out.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string concat(std::initializer_list<std::string_view> parts);
std::string join(const std::vector<std::string>& words, std::string_view separator = " ");
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string lower_case(std::string_view text);

// Replaces control codes, which a binary's strings could hold.
std::string printable(std::string_view text);

// `word` as one argument of a command that the user may paste into a shell.
std::string shell_word(std::string_view word);

}  // namespace torchext
