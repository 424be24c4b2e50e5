// Lean headers: a preprocessed file, without the declarations of torch's that it cannot reach.
//
// The guarantee: if a well-formed file still compiles once it is pruned, it is the same program.
// A pruned file that does not compile is harmless, since the launcher then compiles it whole.
//
// It holds because a declaration can matter to a program in only three ways, and stays if any of
// them may apply:
//   it has side effects (side_effects.h);
//   name lookup from kept text finds it: by its name, as a member or by an argument (reach.cpp);
//   it is selected with no name, as operators and specialisations are (conditions.h).
// The rule reads tokens and knows no types. What it does not understand stays, and a file for which
// that is not enough stays whole (prune.cpp).
//
// The steps: split the text into tokens (tokens.h); group them into units, which are declarations
// that are kept or dropped whole (outline.h); give each of torch's units a condition
// (conditions.h); keep every unit whose condition is met, until no more are (reach.h).
//
// That loop ends, because each round keeps at least one more of finitely many units, and none is
// ever dropped again. Its result does not depend on the order of the units, because every recorded
// use only changes from false to true, and no condition asks for the absence of a use.
//
// Two files that start with the same headers may both use the larger of their selections, if it
// holds the smaller. Each selection has all that its own text can reach, so that text means what it
// does in the whole headers, and the smaller one's text reaches nothing in the rest.
//
// tests/unit/lean_test.cpp has a case for each rule.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compile/lean/origin.h"

namespace torchext::lean {

// What will compile the text. Compiling preprocessed text changes some things for GCC and Clang;
// nvcc always does so.
enum class Compiler : std::uint8_t { kGcc, kClang, kNvcc };

struct LeanText {
  std::string text;
  // The size of its start that holds headers alone, and ends between two declarations.
  std::size_t headers_size = 0;
  std::size_t whole_headers_size = 0;  // the same, in the text that was given
  // A letter for each of torch's units in those headers: kSelected or kLeftOut.
  std::string selection;
};

constexpr char kSelected = '1', kLeftOut = '0';

// What to keep besides the file's own needs, so that other files can share its headers.
struct Widening {
  std::string_view selection;  // that of another file with the same whole headers
  bool has_common_api = false;
};

// Every line keeps its number. Nothing if the text must stay whole, or is larger than 1 GiB.
std::optional<LeanText> prune(std::string_view preprocessed, const TorchFolders& torch_folders,
                              Compiler compiler, const Widening& widening = {});

}  // namespace torchext::lean
