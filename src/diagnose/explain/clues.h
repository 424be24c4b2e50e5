#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "diagnose/explain/scanner.h"
#include "diagnose/finding.h"

namespace torchext {

// Something that a log says is missing. Its cause depends on the install.
struct Clue {
  enum class Kind { kSymbolAtLoad, kSymbolAtLink, kLibrary, kVersion, kOperator };

  Kind kind;
  std::string name;
  std::string file = {};      // what wants it, if the log says
  std::string provider = {};  // what lacks the version
  bool is_in_import_of_torch = false;
};

// Reads a log in pieces of any size.
class LogReader {
 public:
  LogReader();
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  void feed(std::string_view raw) { scanner_.feed(raw); }
  void finish() { scanner_.finish(); }

  const std::vector<Clue>& clues() const { return clues_; }
  // From the errors whose wording alone gives their cause.
  // They come in the order of the rules, whatever that of the log.
  Findings findings() const;

 private:
  struct Rule {
    std::string_view phrase;
    // Returns a finding or adds a clue, or does neither if the match is no such error.
    std::function<std::optional<Finding>(const Match&)> take;
    std::size_t taken = 0;
  };

  std::vector<std::string_view> make_rules();
  void on_match(std::size_t rule, const Match& match);
  void add(Clue clue, const Match& match);

  std::vector<Rule> rules_;
  std::vector<std::string> code_tags_;
  std::set<std::size_t> seen_;
  std::set<std::tuple<Clue::Kind, std::string, std::string>> known_;
  std::vector<Clue> clues_;
  std::multimap<std::size_t, Finding> findings_;  // by rule
  LogScanner scanner_;
};

}  // namespace torchext
