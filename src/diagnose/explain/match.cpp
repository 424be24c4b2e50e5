#include "diagnose/explain/match.h"

#include <algorithm>

#include "base/text.h"
#include "binary/symbol.h"

namespace torchext {
namespace {

constexpr std::string_view kAround = " \n:,`'\"(*";
// No terminal or mail program wraps lines at fewer columns than this.
constexpr std::size_t kNarrowestWrap = 30;

std::string_view skip(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view identifier_at(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_identifier_letter) - text.begin());
}

// Whether `piece`, at the start of `line`, is the rest of a name that `so_far` began.
bool continues(const std::string& so_far, std::string_view piece, std::string_view line) {
  const bool is_alone = skip(line.substr(piece.size()), "'\"`.,)").empty();
  if (!so_far.starts_with("_Z")) {
    return is_alone && piece != "FAILED" && piece != "Aborted";
  }
  // Ordinary words, such as "see", can pass for parameter types.
  return is_demangleable(so_far) ? is_alone && is_demangleable(concat({so_far, piece}))
                                 : is_alone || is_demangleable(concat({so_far, piece}));
}

std::string wrapped_identifier(std::string_view text, std::size_t column) {
  std::string name(identifier_at(text));
  text.remove_prefix(name.size());
  column += name.size();
  while (text.starts_with("\n") && column >= kNarrowestWrap) {
    const auto line = before(text.substr(1), "\n");
    const auto piece = identifier_at(line);
    // A full line is cut again, so the name cannot be judged yet.
    const bool is_full_line = piece.size() == line.size() && piece.size() >= kNarrowestWrap;
    if (piece.empty() || !(is_full_line || continues(name, piece, line))) {
      break;
    }
    name += piece;
    text.remove_prefix(1 + piece.size());
    column = piece.size();
  }
  return name;
}

// Up to the end of its parameters, or of its line if it has none.
std::string demangled_symbol(std::string_view text) {
  std::string name;
  int depth = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (std::string_view("'\"`").contains({&letter, 1}) || (letter == '\n' && depth <= 0)) {
      break;
    }
    if (letter != '\n') {
      name += letter;
    } else if (name.ends_with(",") || text.substr(index + 1).starts_with("const")) {
      name += ' ';  // Any other break is as likely inside a word.
    }
    depth += letter == '(' || letter == '<' ? 1 : letter == ')' || letter == '>' ? -1 : 0;
    if (letter == ')' && depth <= 0 && !name.ends_with("operator()")) {
      return name +
             (starts_with_any(text.substr(index + 1), {" const", "\nconst"}) ? " const" : "");
    }
  }
  return name;
}

}  // namespace

std::string Match::line() const {
  constexpr std::size_t kMostShown = 160;
  const auto start = after_last(lead, "\n");
  return replace_all(concat({start.substr(start.size() - std::min(start.size(), kMostShown)),
                             phrase, before(rest, "\n").substr(0, kMostShown)}),
                     "\n", " ");
}

bool Match::is_near(std::initializer_list<std::string_view> texts) const {
  return std::ranges::any_of(texts, [this](std::string_view text) {
    return lead.contains(text) || rest.substr(0, 1024).contains(text);
  });
}

std::string Match::symbol_after() const {
  const auto text = skip(rest, kAround);
  const auto first = identifier_at(text);
  const auto next = text.substr(first.size());
  if (starts_with_any(next, {"::", "(", "<", "[abi"}) ||
      starts_with_any(text, {"vtable for ", "typeinfo for ", "void ", "bool ", "int ", "long ",
                             "float ", "double ", "unsigned "})) {
    return demangled_symbol(text);
  }
  const std::string ahead =
      concat({after_last(lead, "\n"), phrase, rest.substr(0, rest.size() - text.size())});
  const std::string name = wrapped_identifier(text, after_last(ahead, "\n").size());
  // Markdown takes a leading underscore for emphasis.
  return name.starts_with("ZN") ? "_" + name : name;
}

std::string Match::word_after() const {
  const auto text = skip(rest, kAround);
  const auto word = text.substr(0, text.find_first_of(" \n,`'\"()"));
  return std::string(word.substr(0, word.find_last_not_of(".:") + 1));
}

std::string Match::word_before() const {
  const auto text = lead.substr(0, lead.find_last_not_of(kAround) + 1);
  const auto word = text.substr(text.find_last_of(" \n`'\"(") + 1);
  const auto line = after_last(text, "\n");
  if (const auto field = after_last(line, ": "); field.starts_with("/")) {
    return std::string(field);
  }
  const bool is_whole = word.size() < line.size() || word.starts_with("/") ||
                        (word.starts_with("lib") && word.contains(".so")) ||
                        word.size() == text.size();
  const auto earlier = text.substr(0, text.size() - word.size() - (is_whole ? 0 : 1));
  if (is_whole || after_last(earlier, "\n").size() < kNarrowestWrap || earlier.ends_with(":") ||
      earlier.ends_with("`")) {
    return std::string(word);
  }
  return Match{earlier, {}, {}}.word_before().append(word);
}

Match Match::before_last(std::string_view text) const {
  const auto place = lead.rfind(text);
  return {lead.substr(0, place == std::string_view::npos ? 0 : place), phrase, rest};
}

}  // namespace torchext
