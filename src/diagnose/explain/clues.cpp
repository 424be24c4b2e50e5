#include "diagnose/explain/clues.h"

#include "base/text.h"
#include "diagnose/explain/known_errors.h"

namespace torchext {
namespace {

using Kind = Clue::Kind;

constexpr std::size_t kMostOfAKind = 500;
constexpr std::size_t kMostRemembered = 100000;

std::string binary_before(const Match& match) {
  std::string word = match.word_before();
  return contains(word, ".so") || starts_with(word, "/") ? word : "";
}

// "<file>: undefined symbol: <name>, version <version>"; lld says "error: undefined symbol:
// <name>".
Clue undefined_symbol(const Match& match) {
  if (!starts_with_any(match.rest, {":", "\n:"})) {
    return {};
  }
  const bool is_linker =
      match.word_before() == "error" && contains(after_last(match.lead, "\n"), "ld");
  return {is_linker ? Kind::kSymbolAtLink : Kind::kSymbolAtLoad, match.symbol_after(),
          is_linker ? "" : binary_before(match)};
}

Clue undefined_reference(const Match& match) {
  const auto text = match.rest.substr(0, 4);
  return text.find_first_of("`'\"") == std::string_view::npos
             ? Clue{}
             : Clue{Kind::kSymbolAtLink, match.symbol_after()};
}

Clue missing_library(const Match& match) {
  const std::string name = match.word_before();
  return {Kind::kLibrary, contains(name, ".so") ? name : ""};
}

// "<provider>: version `<version>' not found (required by <file>)"
Clue missing_version(const Match& match) {
  return {Kind::kVersion, match.word_before(), match.word_after(),
          binary_before(match.before_last("version"))};
}

// "symbol <name> version <version> not defined in file <provider>"
Clue symbol_of_other_version(const Match& match) {
  return {Kind::kVersion, match.word_before(), binary_before(match.before_last("symbol")),
          match.word_after()};
}

Clue operator_after(const Match& match) {
  const std::string name = match.word_after();
  return {Kind::kOperator, contains(name, "::") ? name : ""};
}

// "operator <name> does not exist"
Clue operator_before(const Match& match) {
  const auto lead =
      match.lead.substr(match.lead.size() - std::min<std::size_t>(match.lead.size(), 200));
  return contains(lead, "::") && contains(lead, "operator") && contains(match.word_before(), "::")
             ? Clue{Kind::kOperator, match.word_before()}
             : Clue{};
}

// "'_OpNamespace' '<namespace>' object has no attribute '<op>'"; older torch leaves the namespace
// out.
Clue missing_attribute(const Match& match) {
  const auto words = split(match.rest.substr(0, 200), " \n'\"`");
  const std::size_t place = words.empty() || words[0] == "object" ? 3 : 4;
  if (words.size() <= place + 1 || words[place] != "attribute") {
    return {};
  }
  return {Kind::kOperator,
          concat({place == 4 ? words[0] : "", place == 4 ? "::" : "", words[place + 1]})};
}

// One of this package's own messages: "<name> [<code>]: <message>", and the fix on the next line.
Finding own_finding(Code code, const Match& match) {
  const auto lines = split(match.rest.substr(1), "\n");
  Finding finding{
      code, lines.empty() ? "" : std::string(lines[0].substr(starts_with(lines[0], " ") ? 1 : 0)),
      lines.size() > 1 ? std::string(lines[1]) : "See docs/errors.md."};
  finding.file = ends_with(match.lead, " ") ? match.word_before() : "";
  return finding;
}

}  // namespace

LogReader::LogReader()
    : scanner_(make_rules(),
               [this](std::size_t rule, const Match& match) { on_match(rule, match); }) {}

std::vector<std::string_view> LogReader::make_rules() {
  const std::initializer_list<std::pair<const char*, Clue (*)(const Match&)>> readers{
      {"undefined symbol", undefined_symbol},
      {"undefined reference to", undefined_reference},
      {"cannot open shared object", missing_library},
      {"not found (required by", missing_version},
      {"not defined in file", symbol_of_other_version},
      {"No such operator", operator_after},
      {"Unknown builtin op", operator_after},
      {"Could not find schema for", operator_after},
      {"does not exist", operator_before},
      {"_OpNamespace", missing_attribute}};
  for (const auto& reader : readers) {
    rules_.push_back({reader.first, [this, read = reader.second](const Match& match) {
                        return add(read(match));
                      }});
  }
  for (const auto& error : known_errors()) {
    for (const auto phrase : error.phrases) {
      rules_.push_back(
          {phrase, [this, &error](const Match& match) {
             const bool applies = error.applies == nullptr || error.applies(match);
             if (applies) {
               findings_.push_back(
                   {error.code, error.message, error.fix, {match.line()}, error.severity});
             }
             return applies;
           }});
    }
  }
  code_tags_.reserve(std::size(kCodeNames));
  for (const auto name : kCodeNames) {
    const auto code = code_named(name);
    rules_.push_back(
        {code_tags_.emplace_back(concat({"[", name, "]"})), [this, code](const Match& match) {
           if (starts_with(match.rest, ":")) {
             findings_.push_back(own_finding(code, match));
           }
           return starts_with(match.rest, ":");
         }});
  }
  std::vector<std::string_view> phrases;
  phrases.reserve(rules_.size());
  for (const auto& rule : rules_) {
    phrases.push_back(rule.phrase);
  }
  return phrases;
}

void LogReader::on_match(std::size_t rule, const Match& match) {
  if (rules_[rule].taken == kMostOfAKind) {
    return;
  }
  // A log that repeats one error a million times must not cost a million readings.
  const std::hash<std::string_view> hash;
  const auto lead =
      match.lead.substr(match.lead.size() - std::min<std::size_t>(match.lead.size(), 32));
  const auto next_line_end = match.rest.find('\n', before(match.rest, "\n").size() + 1);
  const std::size_t key = rule + 31 * hash(lead) +
                          hash(match.rest.substr(0, std::min<std::size_t>(next_line_end, 256)));
  if (seen_.size() == kMostRemembered) {
    seen_.clear();
  }
  if (seen_.insert(key).second && rules_[rule].take(match)) {
    ++rules_[rule].taken;
  }
}

bool LogReader::add(Clue clue) {
  const bool is_new = !clue.name.empty() && known_.emplace(clue.kind, clue.name, clue.file).second;
  if (is_new) {
    clues_.push_back(std::move(clue));
  }
  return is_new;
}

}  // namespace torchext
