#include "compile/toolchain/toolchain.h"

namespace torchext {

const HostCompiler kClang{
    lean::Compiler::kClang,
    [](const Words& options, bool is_named_cpp) {
      const Words as_preprocessed{"-undef", "-Wno-unknown-warning-option", "-Wno-gnu-line-marker"};
      return options + (is_named_cpp ? as_preprocessed : Words()) +
             Words{"-Wno-unused-command-line-argument"};
    },
    // Most of Clang's warnings are silent inside macros, so only these are trusted.
    [](std::string_view name) {
      return !starts_with_any(name, {"deprecated", "unused-variable", "unused-parameter",
                                     "unused-function", "sign-compare", "return-type"});
    },
    [](std::string_view line) { return line.contains("unable to execute command"); }};

// GCC has such a line marker too, but spells it in another way, and translates it.
bool is_preprocessed_by_clang(std::string_view text) {
  return text.substr(0, 16384).contains("\n# 1 \"<command line>\" 1");
}

}  // namespace torchext
