// Compiler options, read by the one table in options.cpp.
#pragma once

#include "base/text.h"

namespace torchext {

// What an option means for a lean compile.
enum class Effect {
  kNone,           // it goes to both steps, as every option outside the table does
  kPreprocessing,  // it is left out when the pruned text is compiled
  kWholeSource,    // it rules out a lean compile
  kNoObject,       // the command makes no object file, and is run as it is
};

struct Option {
  Words words;                 // as they were given
  std::string_view name = {};  // its first spelling in the table; empty if it is not there
  std::string value = {};
  Effect effect = Effect::kNone;
};

using Options = std::vector<Option>;

Options parse_options(const Words& words, bool is_nvcc);

// The command line of those options that `keeps` accepts.
template <typename Predicate>
Words words_of(const Options& options, const Predicate& keeps) {
  Words words;
  for (const Option& option : options) {
    words = std::move(words) + (keeps(option) ? option.words : Words());
  }
  return words;
}

}  // namespace torchext
