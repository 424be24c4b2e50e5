#include "compile/launch.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/bytes.h"
#include "base/files.h"
#include "base/variables.h"
#include "compile/command/depfile.h"
#include "compile/command/includes.h"
#include "compile/lean_compile.h"
#include "compile/schedule/machine.h"
#include "compile/toolchain/toolchain.h"

namespace torchext {
namespace {

// What is remembered of an object's last compile, in a file beside it.
struct History {
  unsigned megabytes = 0;
  unsigned full_compiles_to_go = 0;  // before lean headers get another try
};

History read_history(const std::string& path) {
  History history;
  std::sscanf(read_text(path).c_str(), "%9u %9u", &history.megabytes, &history.full_compiles_to_go);
  return history;
}

// Whether this is the driver's report that the compiler was killed. A driver's lines start with its
// name, never with a place in the source.
bool is_kill_report(std::string_view line) {
  const auto speaker = before(line, ": ");
  const bool is_from_driver = speaker.size() < line.size() && !line.starts_with(" ") &&
                              !speaker.contains(":") && !speaker.contains("(");
  const auto message = line.substr(speaker.size());
  return is_from_driver &&
         (kGcc.reports_killed_child(message) || kClang.reports_killed_child(message) ||
          nvcc::reports_killed_child(message));
}

bool was_killed(const ChildResult& result) {
  const auto lines = split(result.output, "\n");
  return result.status == 128 + SIGKILL ||
         (result.status != 0 && std::ranges::any_of(lines, is_kill_report));
}

// CMake refuses such flags where it can see them, but only the command line shows every one.
void refuse_other_string_abi(const CompileCommand& command) {
  std::string flag;
  for (const auto& option : command.host_options()) {
    flag = option.contains("_GLIBCXX_USE_CXX11_ABI=") && flag != "-stdlib=libc++" ? option : flag;
    flag = option == "-stdlib=libc++" ? option : flag;
  }
  if (!command.cxx11_abi.empty() && !flag.empty() && !flag.ends_with("=" + command.cxx11_abi)) {
    throw BadInput(
        concat({command.source, " [cxx11-abi]: its flags hold ", flag,
                ", but torch uses libstdc++ with _GLIBCXX_USE_CXX11_ABI=", command.cxx11_abi,
                ". Remove that flag: the right one is added for you."}));
  }
}

class Job {
 public:
  explicit Job(CompileCommand command)
      : command_(std::move(command)),
        history_(read_history(history_file())),
        uses_torch_(may_include_torch(command_)) {}

  ChildResult run() {
    // A debugger can call any member function, so it needs the declarations of them all.
    const bool tries_lean = command_.may_be_lean && uses_torch_ && !command_.is_debug_build() &&
                            !command_.has(Effect::kWholeSource) &&
                            history_.full_compiles_to_go == 0;
    const auto lean = tries_lean ? compile_with_retry(/*lean=*/true) : std::nullopt;
    const bool is_lean = lean && lean->status == 0;
    // The full headers would meet the same #error, and go on to thousands of errors more.
    const bool is_refused = lean && refuses_standard(*lean);
    ChildResult result = (is_lean || is_refused ? lean : compile_with_retry(/*lean=*/false))
                             .value_or(ChildResult{1, ""});
    std::cerr << result.output
              << (result.status == 127 ? ": " + command_.with({}).front() + "\n" : "");
    if (result.status != 0) {
      // A compiler that is itself killed prints nothing.
      result.output += result.status == 128 + SIGKILL ? "\nKilled signal terminated program\n" : "";
      return result;
    }
    history_.full_compiles_to_go -= history_.full_compiles_to_go > 0 ? 1 : 0;
    if (lean && !is_lean) {
      std::cerr << "note: " << command_.source
                << " needs torch's full headers, which take longer.\n";
      history_.full_compiles_to_go = 10;
    }
    // A cache hit takes no memory, and says nothing about the next miss.
    const std::size_t megabytes = std::max<std::size_t>(
        result.peak_megabytes, command_.launcher.empty() ? 0 : history_.megabytes);
    write_text(history_file(),
               std::to_string(megabytes) + " " + std::to_string(history_.full_compiles_to_go));
    for (const auto& depfile : command_.values_of("-MF")) {
      repair_depfile(depfile);
    }
    return result;
  }

 private:
  std::string history_file() const { return command_.object + ".history"; }

  // For one process: what such files usually take, or more if this one did.
  std::size_t megabytes(bool lean) const {
    const std::size_t usual = !uses_torch_ ? 300 : lean ? 800 : 2000;
    return std::max<std::size_t>(usual + (command_.is_cuda ? usual / 2 : 0), history_.megabytes);
  }

  std::optional<ChildResult> compile_with_retry(bool lean) {
    auto result = compile(lean, megabytes(lean));
    if (result && was_killed(*result)) {
      std::cerr
          << "note: the compiler of " << command_.source
          << " was killed, probably for lack of memory. Trying again with nothing beside it.\n";
      result = compile(lean, read_machine().megabytes);
    }
    return result;
  }

  // The longest compile should start first. That is usually the largest CUDA file.
  std::uint32_t rank() const {
    constexpr std::size_t kLargest = 1U << 24U;
    return !uses_torch_ ? 0
                        : std::min(read_text(command_.source).size() + 1, kLargest) +
                              (command_.is_cuda ? kLargest : 0);
  }

  std::optional<ChildResult> compile(bool lean, std::size_t megabytes) {
    const std::size_t threads = command_.is_cuda ? nvcc::set_threads(command_, lean, megabytes) : 1;
    const Need need{megabytes * std::min(threads, nvcc::architecture_count(command_)), rank(),
                    threads > 1};
    if (lean && !command_.is_cuda) {
      return compile_lean_cxx(command_, need);
    }
    std::optional<Slot> slot;
    if (!compiles_elsewhere(command_)) {
      slot.emplace(command_.lock_file, need);
    }
    return command_.is_cuda ? nvcc::compile(command_, lean) : run_child(command_.whole());
  }

  const CompileCommand command_;
  History history_;
  const bool uses_torch_;
};

}  // namespace

ChildResult launch(CompileCommand command) {
  // A command that compiles nothing, such as CMake's scan for modules, needs no slot.
  if (command.object.empty() || !is_file(command.source) || command.has(Effect::kNoObject)) {
    exec(command.whole());
  }
  refuse_other_string_abi(command);
  // The compiler's output goes through a pipe, where it would leave the colours out.
  if (!command.is_cuda && wants_colour(STDERR_FILENO)) {
    command.options.insert(command.options.begin(), Option{{"-fdiagnostics-color=always"}});
  }
  return Job(std::move(command)).run();
}

}  // namespace torchext
