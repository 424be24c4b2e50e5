#include "diagnose/explain/scanner.h"

#include <algorithm>
#include <array>

#include "diagnose/explain/clean.h"

namespace torchext {
namespace {

constexpr std::size_t kContext = 4096;
constexpr std::size_t kLongestLine = std::size_t{1} << 20U;
constexpr std::uint64_t kSixBytes = (std::uint64_t{1} << 48U) - 1;

// 0 for a character that does not count.
constexpr auto kFolded = [] {
  std::array<std::uint8_t, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '[' ||
        byte == ']') {
      table[byte] = byte;
    } else if (byte >= 'A' && byte <= 'Z') {
      table[byte] = byte - 'A' + 'a';
    }
  }
  return table;
}();

std::uint8_t folded(char letter) { return kFolded[static_cast<unsigned char>(letter)]; }

std::size_t slot_of(std::uint64_t ending) { return ending * 0x9E3779B97F4A7C15U >> 49U; }

}  // namespace

LogScanner::LogScanner(const std::vector<std::string_view>& phrases, Listener listener)
    : may_end_phrase_(std::size_t{1} << 15U), listener_(std::move(listener)) {
  for (const auto phrase : phrases) {
    auto& letters = phrases_.emplace_back();
    auto& ending = endings_.emplace_back();
    for (const char letter : phrase) {
      if (folded(letter) != 0) {
        letters += static_cast<char>(folded(letter));
        ending = (ending << 8U | folded(letter)) & kSixBytes;
      }
    }
    may_end_phrase_[slot_of(ending)] = 1;
  }
}

void LogScanner::feed(std::string_view raw) {
  unfinished_line_ += raw;
  const auto last_break = raw.rfind('\n');
  std::size_t whole = unfinished_line_.size();
  if (last_break != std::string_view::npos) {
    whole -= raw.size() - last_break - 1;
  } else if (whole < kLongestLine) {
    return;
  }
  append_cleaned(text_, std::string_view(unfinished_line_).substr(0, whole));
  unfinished_line_.erase(0, whole);
  if (text_.size() > scanned_ + kContext) {
    scan(text_.size() - kContext);
    const std::size_t dropped = scanned_ - std::min(scanned_, kContext);
    text_.erase(0, dropped);
    scanned_ -= dropped;
  }
}

void LogScanner::finish() {
  feed("\n");
  scan(text_.size());
}

void LogScanner::scan(std::size_t end) {
  std::uint64_t recent = recent_;
  const char* text = text_.data();
  const std::uint8_t* may_end_phrase = may_end_phrase_.data();
  for (std::size_t index = scanned_; index < end; ++index) {
    const std::uint8_t letter = folded(text[index]);
    recent = recent << (letter != 0 ? 8U : 0U) | letter;
    if (may_end_phrase[slot_of(recent & kSixBytes)] != 0 && letter != 0) {
      recent_ = recent;
      verify(index + 1);
    }
  }
  recent_ = recent;
  scanned_ = end;
}

void LogScanner::verify(std::size_t end) {
  const std::string_view text = text_;
  const std::size_t earliest = end - std::min<std::size_t>(end, 256);
  for (std::size_t phrase = 0; phrase < phrases_.size(); ++phrase) {
    if (endings_[phrase] != (recent_ & kSixBytes)) {
      continue;
    }
    std::size_t begin = end;
    std::string_view rest = phrases_[phrase];
    for (; !rest.empty() && begin > earliest; --begin) {
      if (const std::uint8_t letter = folded(text[begin - 1]); letter == folded(rest.back())) {
        rest.remove_suffix(1);
      } else if (letter != 0) {
        break;
      }
    }
    if (rest.empty()) {
      const std::size_t lead = std::min<std::size_t>(begin, 1024);
      listener_(phrase, {text.substr(begin - lead, lead), text.substr(begin, end - begin),
                         text.substr(end, kContext)});
    }
  }
}

}  // namespace torchext
