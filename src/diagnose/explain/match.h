#pragma once

#include <string>
#include <string_view>

namespace torchext {

// A phrase in a cleaned log, with the text around it. The methods mend what a line break has cut.
struct Match {
  std::string_view lead, phrase, rest;

  std::string line() const;
  // Whether one of these stands in the dozen or so lines around it.
  bool is_near(std::initializer_list<std::string_view> texts) const;
  // The symbol that follows, mangled or not; empty if none does.
  std::string symbol_after() const;
  // The next word, without the quotes and punctuation around it.
  std::string word_after() const;
  // The word before; a path that stands between ": " and ": " may hold spaces.
  std::string word_before() const;
  // The same match, with `lead` ending before the last `text` in it; empty if there is none.
  Match before_last(std::string_view text) const;
};

}  // namespace torchext
