// What the launcher knows about each compiler. gcc.cpp, clang.cpp and nvcc*.cpp hold one each.
#pragma once

#include <optional>

#include "base/child.h"
#include "compile/command/compile_command.h"
#include "compile/lean/prune.h"

namespace torchext {

struct HostCompiler {
  lean::Compiler kind;
  // The options for compiling pruned text, from the user's. Its file may have to be named .cpp.
  Words (*lean_options)(const Words& options, bool is_named_cpp);
  // Whether a macro or a comment, which pruned text has lost, could have silenced this -W<name>.
  bool (*may_be_false_warning)(std::string_view name);
  // Whether this line of the driver's says that a signal ended the compiler proper.
  bool (*reports_killed_child)(std::string_view line);
};

extern const HostCompiler kGcc, kClang;

bool is_gcc_program(const std::string& path);
bool is_preprocessed_by_clang(std::string_view text);

namespace nvcc {

bool reports_killed_child(std::string_view line);
std::size_t architecture_count(const CompileCommand& command);

// Chooses the number of threads of the next compile, each of which takes `megabytes`. Returns it.
std::size_t set_threads(const CompileCommand& command, bool is_lean, std::size_t megabytes);

// NVCC_APPEND_FLAGS, without the threads that set_threads adds.
const std::string& users_flags();
std::string host_compiler_of(const CompileCommand& command);

// The command's options, with the tool in place of the host compiler; nothing if it cannot be.
// `passes` may name a folder where `nvcc -M --keep` has left the text of each pass.
std::optional<Words> options_for_stand_in(const CompileCommand& command, bool is_lean,
                                          const std::string& passes = "");

// Through the user's launcher. Nothing if a lean compile cannot be tried; any result of one but
// success means that the full headers must be used.
std::optional<ChildResult> compile(const CompileCommand& command, bool is_lean);

// Stands in for the host compiler, whose command line this is, and prunes what it preprocesses.
int run_host_compiler(const Words& command);

}  // namespace nvcc
}  // namespace torchext
