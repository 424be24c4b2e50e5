#include "lean/tokens.h"

#include <array>
#include <unordered_map>

#include "text/text.h"

namespace torchext::lean {
namespace {

constexpr std::string_view kKnownNames =
    "alignas __asm__ __attribute__ auto begin catch class concept const constexpr constructor "
    "decltype destructor end enum explicit extern final friend get global __gnu_cxx inline "
    "namespace "
    "new operator override private protected public reinterpret_cast requires return shared_ptr "
    "sizeof source_location static static_assert std struct template thread_local typedef typename "
    "union used using virtual";

constexpr auto kIsInName = [] {
  std::array<bool, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    table[byte] = byte >= 0x80 || byte == '_' || byte == '$' || byte == '\\' ||
                  (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
  }
  return table;
}();

// From a line marker: # 12 "file" 1 3
Origin origin_of(std::string_view marker) {
  const auto flags = after_last(marker, "\"");
  if (!contains(flags, "3")) {
    return Origin::kUser;
  }
  if (ends_with(marker.substr(0, marker.size() - flags.size()), "intrin.h\"")) {
    return Origin::kTorch;  // It includes all of the compiler's, and uses a few.
  }
  for (const char* folder : {"/ATen/", "/c10/", "/caffe2/", "/pybind11/", "/torch/"}) {
    const auto place = marker.rfind(folder);
    if (place != std::string_view::npos && (ends_with(marker.substr(0, place), "/include") ||
                                            ends_with(marker.substr(0, place), "-headers"))) {
      return Origin::kTorch;
    }
  }
  return Origin::kSystem;
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {
    tokens_.spellings.resize(kAlignas);
    for (const auto name : split(kKnownNames, " ")) {
      word_of(name);
    }
    words_.insert({{"__inline", kInline},
                   {"__inline__", kInline},
                   {"__used__", kUsed},
                   {"__constructor__", kConstructor},
                   {"__destructor__", kDestructor},
                   {"asm", kAsm},
                   {"__asm", kAsm},
                   {"__builtin_LINE", kSourcePlace},
                   {"__builtin_COLUMN", kSourcePlace}});
  }

  Tokens run() {
    while (place_ < text_.size()) {
      const char letter = text_[place_];
      if (static_cast<unsigned char>(letter) <= ' ') {
        ++place_;
      } else if (letter == '#') {
        read_directive();
      } else {
        const std::size_t start = place_;
        add(read_token(), start);
      }
    }
    add(kEnd, text_.size());
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return place_ + ahead < text_.size() ? text_[place_ + ahead] : '\0';
  }
  bool is_in_name(std::size_t ahead = 0) const {
    return kIsInName[static_cast<unsigned char>(peek(ahead))];
  }

  void add(Word word, std::size_t offset) {
    const bool is_digraph = word == '%' && !tokens_.words.empty() && tokens_.words.back() == '<';
    tokens_.must_stay_whole |= is_digraph || (word == kSourcePlace && origin_ == Origin::kUser);
    tokens_.words.push_back(word);
    tokens_.offsets.push_back(offset);
    tokens_.origins.push_back(origin_);
  }

  Word word_of(std::string_view name) {
    const auto [entry, is_new] = words_.try_emplace(name, tokens_.spellings.size());
    if (is_new) {
      tokens_.spellings.push_back(name);
    }
    return entry->second;
  }

  void read_directive() {
    const auto line = before(text_.substr(place_), "\n");
    if (line.size() > 2 && is_digit(line[2])) {
      origin_ = origin_of(line);
    } else if (origin_ != Origin::kTorch &&
               !starts_with_any(line, {"#pragma GCC diag", "#pragma GCC visib",
                                       "#pragma clang diag", "#pragma nv_diag", "#pragma pack"})) {
      for (const auto name : split(line, " \t#()[]<>,:;+-*/&|!=.")) {
        tokens_.in_pragmas.push_back(word_of(name));
      }
    } else if (origin_ == Origin::kTorch && is_attached_pragma(line)) {
      add(kAttachedPragma, place_);
    }
    // Clang leaves a macro in this pragma for the compiler, which then does not know it.
    for (const auto word :
         split(starts_with(line, "#pragma pack") ? line.substr(12) : "", " (),")) {
      tokens_.must_stay_whole |= word != "push" && word != "pop" && !is_digit(word[0]);
    }
    if (origin_ == Origin::kUser && starts_with(line, "#pragma")) {
      tokens_.first_user_pragma = std::min(tokens_.first_user_pragma, place_);
    }
    place_ += line.size();
  }

  Word read_token() {
    if (is_digit(peek())) {
      // A suffix that starts with _ is read as a name.
      while ((is_in_name() && peek() != '_') || peek() == '.' ||
             (peek() == '\'' && is_in_name(1))) {
        ++place_;
      }
      return kLiteral;
    }
    const std::size_t start = place_;
    while (is_in_name()) {
      ++place_;
    }
    const auto name = text_.substr(start, place_ - start);
    if (peek() == '"' &&
        (name == "R" || name == "LR" || name == "uR" || name == "UR" || name == "u8R")) {
      const std::string end = concat({")", before(text_.substr(place_ + 1), "("), "\""});
      place_ = std::min(text_.find(end, place_), text_.size()) + end.size();
      // Whatever goes by lines would take this for a directive, so it is neither dropped nor
      // precompiled.
      if (contains(text_.substr(start, place_ - start), "\n#")) {
        tokens_.first_user_pragma = std::min(tokens_.first_user_pragma, start);
        add(kLiteral, start);
        tokens_.origins.back() = std::min(origin_, Origin::kSystem);
      }
      return kLiteral;
    }
    if (name == "SourceLocation" && starts_with(text_.substr(place_), "::current()")) {
      // From torch's LOG. GCC marks it as a macro's, and keeps its line; Clang does neither.
      tokens_.must_stay_whole |= origin_ == Origin::kUser;
    }
    return name.empty() ? read_punctuation() : word_of(name);
  }

  Word read_punctuation() {
    const char first = text_[place_++];
    if (first == '"' || first == '\'') {
      while (place_ < text_.size() && peek() != first) {
        place_ += peek() == '\\' ? 2 : 1;
      }
      ++place_;
      return kLiteral;
    }
    Word word = static_cast<unsigned char>(first);
    if (first == ':' && peek() == ':') {
      word = kScope;
    } else if (first == '-' && peek() == '>') {
      word = kArrow;
    } else if ((peek() == '=' && contains("<>=!", {&first, 1})) ||
               (first == '<' && peek() == '<') || (first == '-' && peek() == '-')) {
      word = kOtherOperator;
    } else {
      return word;
    }
    ++place_;
    return word;
  }

  std::string_view text_;
  std::size_t place_ = 0;
  Origin origin_ = Origin::kUser;
  std::unordered_map<std::string_view, Word> words_{1U << 17U};
  Tokens tokens_;
};

}  // namespace

Tokens tokenize(std::string_view text) { return Lexer(text).run(); }

bool is_attached_pragma(std::string_view line) {
  return starts_with_any(after_last(line, "#pragma "),
                         {"unroll", "nounroll", "omp ", "GCC unroll", "GCC ivdep", "clang loop",
                          "nv_exec_check_disable", "hd_warning_disable"});
}

}  // namespace torchext::lean
