#include "compile/lean/tokens.h"

#include <array>
#include <unordered_map>

#include "base/text.h"
#include "compile/lean/pragma.h"

namespace torchext::lean {
namespace {

#define TORCHEXT_SPELLINGS(id, spellings) {id, spellings},
constexpr std::pair<TokenId, std::string_view> kKnownNames[] = {
    {kLiteral, "true false nullptr __null"},
    TORCHEXT_KEYWORDS(TORCHEXT_SPELLINGS) TORCHEXT_KNOWN_IDENTIFIERS(TORCHEXT_SPELLINGS)};

// Range-for, structured bindings and coroutines call these.
constexpr std::string_view kImplicitlyCalled =
    "begin end get promise_type get_return_object get_return_object_on_allocation_failure "
    "initial_suspend final_suspend unhandled_exception return_void return_value yield_value "
    "await_transform await_ready await_suspend await_resume";

constexpr auto kIsInName = [] {
  std::array<bool, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    table[byte] = byte >= 0x80 || byte == '_' || byte == '$' || byte == '\\' ||
                  (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
  }
  return table;
}();

class Lexer {
 public:
  Lexer(std::string_view text, const TorchFolders& torch_folders)
      : text_(text), origins_(torch_folders) {
    tokens_.spellings.resize(kFirstOtherName);
    for (const auto& [token, spellings] : kKnownNames) {
      for (const auto name : split(spellings, " ")) {
        ids_.emplace(name, token);
      }
    }
    for (const auto name : split(kImplicitlyCalled, " ")) {
      tokens_.implicitly_called.push_back(id_of(name));
    }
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

  void add(TokenId token, std::size_t offset) {
    const TokenId last = tokens_.ids.empty() ? kEnd : tokens_.ids.back();
    tokens_.has_digraph |= (last == '<' && (token == '%' || token == ':'));
    tokens_.ids.push_back(token);
    tokens_.offsets.push_back(offset);
    tokens_.origins.push_back(origin_);
  }

  TokenId id_of(std::string_view name) {
    const auto [entry, is_new] = ids_.try_emplace(name, tokens_.spellings.size());
    if (is_new) {
      tokens_.spellings.push_back(name);
    }
    return entry->second;
  }

  void read_directive() {
    const auto line = before(text_.substr(place_), "\n");
    if (line.size() > 2 && is_digit(line[2])) {
      read_marker(line);
    } else if (line.starts_with("#pragma")) {
      read_pragma(line);
    }
    place_ += line.size();
  }

  void read_marker(std::string_view line) {
    origin_ = origins_.of_marker(line);
    const auto file = before(line.substr(line.find('"') + 1), "\"");
    if (origin_ == Origin::kUser) {
      user_file_ = file;
    } else if (file == user_file_) {
      tokens_.first_user_text = std::min(tokens_.first_user_text, place_);
    }
  }

  void read_pragma(std::string_view line) {
    const Pragma kind = kind_of_pragma(line);
    if (kind != Pragma::kSetsState) {
      for (const auto name : names_in_pragma(line)) {
        tokens_.in_pragmas.push_back(id_of(name));
      }
    }
    if (origin_ == Origin::kTorch && kind == Pragma::kAttached) {
      add(kAttachedPragma, place_);
    }
    tokens_.has_unknown_torch_pragma |= origin_ == Origin::kTorch && kind == Pragma::kUnknown;
    tokens_.may_have_macro_in_pragma |= may_hold_macro(line);
    if (origin_ == Origin::kUser) {
      tokens_.first_user_text = std::min(tokens_.first_user_text, place_);
    }
  }

  TokenId read_token() {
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
      // Code that works line by line would take such a line for a directive, so this literal is
      // neither dropped nor precompiled.
      if (text_.substr(start, place_ - start).contains("\n#")) {
        tokens_.first_user_text = std::min(tokens_.first_user_text, start);
        add(kLiteral, start);
        tokens_.origins.back() = std::min(origin_, Origin::kSystem);
      }
      return kLiteral;
    }
    return name.empty() ? read_punctuation() : id_of(name);
  }

  TokenId read_punctuation() {
    const char first = text_[place_++];
    if (first == '"' || first == '\'') {
      while (place_ < text_.size() && peek() != first) {
        place_ += peek() == '\\' ? 2 : 1;
      }
      ++place_;
      return kLiteral;
    }
    TokenId token = static_cast<unsigned char>(first);
    if (first == ':' && peek() == ':') {
      token = kScope;
    } else if (first == '-' && peek() == '>') {
      token = kArrow;
    } else if ((peek() == '=' && std::string_view("<>=!").contains({&first, 1})) ||
               (first == '<' && peek() == '<') || (first == '-' && peek() == '-')) {
      token = kOtherOperator;
    } else {
      return token;
    }
    ++place_;
    return token;
  }

  std::string_view text_;
  Origins origins_;
  std::size_t place_ = 0;
  Origin origin_ = Origin::kUser;
  std::string_view user_file_;  // the latest
  std::unordered_map<std::string_view, TokenId> ids_{1U << 17U};
  Tokens tokens_;
};

}  // namespace

Tokens tokenize(std::string_view text, const TorchFolders& torch_folders) {
  return Lexer(text, torch_folders).run();
}

}  // namespace torchext::lean
