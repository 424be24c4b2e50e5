#include "diagnose/explain/clues.h"

#include "base/text.h"
#include "diagnose/explain/known_errors.h"
#include "shared/patterns.h"

namespace torchext {
namespace {

using Kind = Clue::Kind;

constexpr std::size_t kMostOfAKind = 500;
constexpr std::size_t kMostRemembered = 100000;

std::string binary_before(const Match& match) {
  std::string word = match.word_before();
  return word.contains(".so") || word.starts_with("/") ? word : "";
}

// "<file>: undefined symbol: <name>, version <version>"; lld says "error: undefined symbol:
// <name>".
Clue undefined_symbol(const Match& match) {
  if (!starts_with_any(match.rest, {":", "\n:"})) {
    return {};
  }
  const bool is_linker =
      match.word_before() == "error" && after_last(match.lead, "\n").contains("ld");
  return {is_linker ? Kind::kSymbolAtLink : Kind::kSymbolAtLoad, match.symbol_after(),
          is_linker ? "" : binary_before(match)};
}

Clue undefined_reference(const Match& match) {
  const auto text = match.rest.substr(0, 4);
  // DeepSpeed links a test program with cuFile, to see whether it can, and goes on.
  return match.line().contains("libcufile.so") ||
                 text.find_first_of("`'\"") == std::string_view::npos
             ? Clue{}
             : Clue{Kind::kSymbolAtLink, match.symbol_after()};
}

Clue missing_library(const Match& match) {
  const std::string name = match.word_before();
  return {Kind::kLibrary, name.contains(".so") ? name : ""};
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
  return {Kind::kOperator, name.contains("::") ? name : ""};
}

// "operator <name> does not exist"
Clue operator_before(const Match& match) {
  const auto lead =
      match.lead.substr(match.lead.size() - std::min<std::size_t>(match.lead.size(), 200));
  return lead.contains("::") && lead.contains("operator") && match.word_before().contains("::")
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

// One of this package's own messages: "<name> [<code>]: <message>", lines of evidence, and the fix,
// which is the first line that starts with a capitalised word.
std::optional<Finding> own_finding(Code code, const Match& match) {
  const auto start = after_last(match.lead, "\n");
  const auto lines =
      split(match.rest.substr(std::min<std::size_t>(1, match.rest.size()), 2000), "\n");
  // CMake's status lines only foretell an error that may never come.
  if (!match.rest.starts_with(":") || lines.empty() || start.contains("TorchExtension: ")) {
    return std::nullopt;
  }
  Finding finding{code, std::string(lines[0].substr(lines[0].starts_with(" ") ? 1 : 0)),
                  "See docs/errors.md."};
  finding.file = match.lead.ends_with(" ") ? match.word_before() : "";
  for (std::size_t index = 1; index < std::min<std::size_t>(lines.size(), 10); ++index) {
    if (shared::search(std::string(lines[index]), "^[[:upper:]][[:lower:]]*:? ")) {
      finding.fix = lines[index];
      break;
    }
  }
  const bool is_allowed = std::ranges::any_of(lines, [&](std::string_view line) {
    return line.starts_with("Going on, because") && line.contains(name_of(code));
  });
  finding.severity =
      is_allowed || lower_case(start).contains("warning: ") ? Severity::kWarning : Severity::kError;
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
  code_tags_.reserve(std::size(kCodeNames));
  for (const auto name : kCodeNames) {
    rules_.push_back({code_tags_.emplace_back(concat({"[", name, "]"})),
                      [name](const Match& match) { return own_finding(code_named(name), match); }});
  }
  for (const auto& reader : readers) {
    rules_.push_back({reader.first, [this, read = reader.second](const Match& match) {
                        add(read(match), match);
                        return std::nullopt;
                      }});
  }
  for (const auto* table : {&build_errors(), &load_errors()}) {
    for (const auto& error : *table) {
      for (const auto phrase : error.phrases) {
        rules_.push_back(
            {phrase, [&error](const Match& match) {
               return error.applies == nullptr || error.applies(match)
                          ? std::optional(
                                Finding{error.code, error.message, error.fix, {}, error.severity})
                          : std::nullopt;
             }});
      }
    }
  }
  for (const auto& error : named_errors()) {
    rules_.push_back({error.phrase, error.read});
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
  const std::size_t clues_before = clues_.size();
  if (auto finding = seen_.insert(key).second ? rules_[rule].take(match) : std::nullopt) {
    // The package's own findings say all that their lines do.
    finding->evidence = Words(rule >= std::size(kCodeNames), match.line());
    findings_.emplace(rule, std::move(*finding));
    ++rules_[rule].taken;
  }
  rules_[rule].taken += clues_.size() - clues_before;
}

void LogReader::add(Clue clue, const Match& match) {
  if (!clue.name.empty() && known_.emplace(clue.kind, clue.name, clue.file).second) {
    const auto traceback = after_last(match.lead, "Traceback");
    clue.is_in_import_of_torch =
        traceback.contains("from torch._C import") || traceback.contains("_load_global_deps");
    clues_.push_back(std::move(clue));
  }
}

Findings LogReader::findings() const {
  Findings all;
  all.reserve(findings_.size());
  for (const auto& entry : findings_) {
    all.push_back(entry.second);
  }
  return all;
}

}  // namespace torchext
