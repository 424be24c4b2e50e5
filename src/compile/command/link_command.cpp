#include "compile/command/link_command.h"

#include <algorithm>
#include <iostream>
#include <set>

#include "base/bytes.h"
#include "base/child.h"
#include "base/files.h"
#include "compile/command/depfile.h"

namespace torchext {
namespace {

constexpr int kDeepestResponseFile = 16;

// As GCC and Clang read one: white space separates, and quotes and backslashes protect.
Words words_of_response_file(std::string_view text) {
  Words words(1);
  char quote = '\0';
  for (std::size_t place = 0; place < text.size(); ++place) {
    const char letter = text[place];
    if (letter == '\\' && place + 1 < text.size()) {
      words.back() += text[++place];
    } else if (quote == '\0' ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == '\0' ? letter : '\0';
    } else if (quote == '\0' && std::string_view(" \t\r\n").contains({&letter, 1})) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

Words with_response_files(const Words& words, int depth = 0) {
  Words all;
  for (const auto& word : words) {
    const bool is_response_file =
        word.starts_with("@") && is_file(word.substr(1)) && depth < kDeepestResponseFile;
    all = std::move(all) +
          (is_response_file
               ? with_response_files(words_of_response_file(read_text(word.substr(1))), depth + 1)
               : Words{word});
  }
  return all;
}

// The file in a line of the linker's trace, or nothing. The linkers write an archive's member as
// `(lib.a)member.o` or `lib.a(member.o)`, and older ones write a library as `-lm (libm.so)`.
std::string traced_file(std::string_view line) {
  line.remove_prefix(line.starts_with("trace: ") ? 7 : 0);
  const auto open = line.rfind('(');
  const auto close = line.rfind(')');
  const auto inner = line.substr(std::min(line.find('('), line.size() - 1) + 1);
  for (const auto candidate :
       {line, line.substr(0, open), inner.substr(0, close - (line.size() - inner.size()))}) {
    if (is_file(std::string(candidate))) {
      return std::string(candidate);
    }
  }
  return "";
}

bool strips(std::string_view linker_option) {
  return linker_option == "-s" || linker_option == "-x" || linker_option.ends_with("-strip-all") ||
         linker_option.ends_with("-discard-all") || linker_option.contains("-retain-symbols-file=");
}

}  // namespace

LinkCommand::LinkCommand(Words words)
    : words_(std::move(words)), expanded_(with_response_files(words_)) {
  const auto option = std::find(expanded_.rbegin(), expanded_.rend(), "-o");
  if (option == expanded_.rend() || option == expanded_.rbegin()) {
    throw BadInput("link takes settings, --, and a link command with -o");
  }
  output_ = *option.base();
}

LinkResult LinkCommand::run() const {
  // Twice, to name the members of thin archives too.
  const ChildResult child = run_child(words_ + Words{"-Wl,--trace,--trace"}, Capture::kOutput);
  for (const auto& word : expanded_) {
    if (word.contains("--dependency-file=")) {
      repair_link_depfile(std::string(after_last(word, "--dependency-file=")));
    }
  }
  Words files;
  for (const auto line : split(child.output, "\n")) {
    files.push_back(traced_file(line));
    // LTO's objects are gone by now.
    if (files.back().empty() && !(line.starts_with("/") && line.ends_with(".o"))) {
      std::cout << line << '\n';
    }
  }
  // Some linkers leave out an archive from which they take nothing.
  std::copy_if(expanded_.begin(), expanded_.end(), std::back_inserter(files),
               [](const std::string& word) { return word.ends_with(".a") && is_file(word); });

  LinkResult result{child.status, {}};
  std::set<std::string> seen;
  for (const auto& file : files) {
    if (!file.empty() && seen.insert(absolute_path(file)).second) {
      result.inputs.push_back(absolute_path(file));
    }
  }
  return result;
}

std::optional<Words> LinkCommand::keeping_symbols(const std::string& other_output) const {
  Words words;
  bool is_stripped = false;
  for (auto word = expanded_.begin(); word != expanded_.end(); ++word) {
    const bool is_for_linker = !words.empty() && words.back() == "-Xlinker";
    if (*word == "-s" || (is_for_linker && strips(*word))) {
      is_stripped = true;
      words.resize(words.size() - (is_for_linker ? 1 : 0));
    } else if (word->starts_with("-Wl,")) {
      Words kept;
      for (const auto option : split(*word, ",")) {
        is_stripped |= strips(option);
        if (!strips(option)) {
          kept.emplace_back(option);
        }
      }
      if (kept.size() > 1) {
        words.push_back(join(kept, ","));
      }
    } else {
      words.push_back(!words.empty() && words.back() == "-o" ? other_output : *word);
    }
  }
  return is_stripped ? std::optional(words) : std::nullopt;
}

}  // namespace torchext
