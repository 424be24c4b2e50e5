#include "compile/command/options.h"

namespace torchext {
namespace {

enum class Driver { kAny, kHost, kNvcc };  // kHost is GCC or Clang

enum class Takes {
  kNothing,
  kSuffix,         // -fplugin=x, -CC: whatever starts with the name
  kValue,          // -ccbin x, -ccbin=x
  kValueOrSuffix,  // -I x, -Ix
  kSource,         // the next word, unless that is an option
};

struct Row {
  Driver driver;
  Takes takes;
  Effect effect;
  std::string_view options;  // between spaces; | separates the spellings of one option
};

// The longest spelling that fits wins. An option belongs here if the launcher asks for it, if it
// has an effect, or if its value could be mistaken for an option.
constexpr Row kTable[] = {
    {Driver::kAny, Takes::kSource, Effect::kPreprocessing, "-c|-dc"},
    {Driver::kAny, Takes::kValue, Effect::kPreprocessing, "-o"},
    {Driver::kAny, Takes::kNothing, Effect::kPreprocessing, "-MD|-MMD"},
    {Driver::kAny, Takes::kSuffix, Effect::kPreprocessing, "-M -Wp,"},
    {Driver::kAny, Takes::kValueOrSuffix, Effect::kPreprocessing,
     "-D -U -I -isystem -iquote -idirafter -include -imacros -MF -MT|-MQ -x"},
    {Driver::kAny, Takes::kNothing, Effect::kNoObject, "-E -S -fsyntax-only"},
    {Driver::kAny, Takes::kValue, Effect::kNone, "-std|--std -Xlinker -Xassembler"},
    // These need the source's own text or macros, or every inline function.
    {Driver::kHost, Takes::kSuffix, Effect::kWholeSource,
     "-g3 -ggdb3 -fdebug-macro -fno-eliminate-unused-debug-types -fcoverage-mapping -fkeep-inline "
     "-femit-all-decls -finput-charset -fdirectives-only -traditional -C -Wp,-C -MJ -save-temps"},
    // These bring in text or options that the launcher does not see.
    {Driver::kHost, Takes::kSuffix, Effect::kWholeSource,
     "@ -fmodule -Winvalid-pch -include-pch -fplugin -Xpreprocessor -Xclang"},
    // Reflection can list the members of a namespace, which nothing then names.
    {Driver::kHost, Takes::kSuffix, Effect::kWholeSource, "-freflection"},
    // Without a warning's name, the launcher cannot tell whether pruning caused it.
    {Driver::kHost, Takes::kNothing, Effect::kWholeSource, "-fno-diagnostics-show-option"},
    // The files that nvcc keeps would be the pruned ones.
    {Driver::kNvcc, Takes::kSuffix, Effect::kWholeSource, "-keep|--keep -save-temps|--save-temps"},
    {Driver::kNvcc, Takes::kValue, Effect::kNone,
     "-Xcompiler|--compiler-options -ccbin|--compiler-bindir -gencode|--generate-code "
     "--options-file|-optf -Xptxas|--ptxas-options"},
    {Driver::kNvcc, Takes::kValueOrSuffix, Effect::kNone, "--threads|-t"},
};

struct Spelling {
  std::string_view text, name;
  const Row* row;
};

std::vector<Spelling> spellings_for(Driver driver) {
  std::vector<Spelling> spellings;
  for (const Row& row : kTable) {
    const bool applies = row.driver == Driver::kAny || row.driver == driver;
    for (const auto option : split(applies ? row.options : "", " ")) {
      for (const auto text : split(option, "|")) {
        spellings.push_back({text, before(option, "|"), &row});
      }
    }
  }
  return spellings;
}

bool fits(std::string_view word, const Spelling& spelling) {
  const Takes takes = spelling.row->takes;
  return word.starts_with(spelling.text) &&
         (word == spelling.text || takes == Takes::kSuffix || takes == Takes::kValueOrSuffix ||
          (takes == Takes::kValue && word[spelling.text.size()] == '='));
}

}  // namespace

Options parse_options(const Words& words, bool is_nvcc) {
  const auto spellings = spellings_for(is_nvcc ? Driver::kNvcc : Driver::kHost);
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    Spelling best{};
    for (const Spelling& spelling : spellings) {
      best = spelling.text.size() > best.text.size() && fits(*word, spelling) ? spelling : best;
    }
    Option& option = options.emplace_back(Option{{*word}, best.name});
    if (best.row == nullptr) {
      continue;
    }
    const Takes takes = best.row->takes;
    option.effect = best.row->effect;
    if (*word != best.text) {
      option.value = word->substr(best.text.size() + ((*word)[best.text.size()] == '=' ? 1 : 0));
    } else if (takes != Takes::kNothing && takes != Takes::kSuffix && word + 1 != words.end() &&
               !(takes == Takes::kSource && word[1].starts_with("-"))) {
      option.value = option.words.emplace_back(*++word);
    }
  }
  return options;
}

}  // namespace torchext
