#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "diagnose/explain/match.h"

namespace torchext {

// Finds phrases in a log of any size, in one pass and a few megabytes. Only letters, digits and
// square brackets are compared, in either case, so spacing, quotes and wrapping do not matter.
class LogScanner {
 public:
  using Listener = std::function<void(std::size_t phrase, const Match& match)>;

  // A phrase needs six such characters or more.
  LogScanner(const std::vector<std::string_view>& phrases, Listener listener);

  void feed(std::string_view raw);
  void finish();

 private:
  void scan(std::size_t end);
  void verify(std::size_t end);

  std::vector<std::string> phrases_;
  std::vector<std::uint64_t> endings_;
  std::vector<std::uint8_t> may_end_phrase_;
  Listener listener_;
  std::string unfinished_line_, text_;
  std::size_t scanned_ = 0;
  std::uint64_t recent_ = 0;  // the last six characters that count
};

}  // namespace torchext
