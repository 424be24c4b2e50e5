#include "base/files.h"
#include "compile/toolchain/toolchain.h"

namespace torchext {

const HostCompiler kGcc{
    lean::Compiler::kGcc,
    [](const Words& options, bool is_named_cpp) {
      // Fewer garbage collections: a seventh less time for a quarter more memory, and the same
      // code.
      return Words{"--param=ggc-min-heapsize=320000"} + options +
             Words(is_named_cpp, "-fpreprocessed");
    },
    [](std::string_view name) {
      return starts_with_any(name, {"implicit-fallthrough", "tautological", "misleading", "address",
                                    "duplicated", "logical-op", "pedantic"});
    },
    // GCC translates the message, but not the name of the program that the signal ended.
    [](std::string_view line) {
      return concat({line, " "}).contains(" cc1plus ") || concat({line, " "}).contains(" cc1 ");
    }};

bool is_gcc_program(const std::string& path) {
  const std::string name = "-" + name_of(real_path(path));
  return name.contains("-g++") || name.contains("-gcc") || name.contains("-gnu-c++");
}

}  // namespace torchext
