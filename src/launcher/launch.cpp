#include "launcher/launch.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <set>

#include "bytes/view.h"
#include "launcher/depfile.h"
#include "launcher/includes.h"
#include "launcher/lean_compile.h"
#include "launcher/machine.h"
#include "launcher/slot.h"
#include "system/environment.h"
#include "system/files.h"
#include "text/text.h"

namespace torchext {
namespace {

// What the last compile of an object taught, in a file beside it.
struct History {
  unsigned megabytes = 0;
  unsigned full_compiles_to_go = 0;  // before lean headers get another try
};

History read_history(const std::string& path) {
  History history;
  std::sscanf(read_text(path).c_str(), "%9u %9u", &history.megabytes, &history.full_compiles_to_go);
  return history;
}

// Only a compiler's driver says so, and its lines start with its name, never with a place in the
// source. GCC translates the message, but not the name of the program that the signal ended.
bool reports_killed_child(std::string_view line) {
  const auto speaker = before(line, ": ");
  const bool is_from_driver = speaker.size() < line.size() && !starts_with(line, " ") &&
                              !contains(speaker, ":") && !contains(speaker, "(");
  const auto words = split(line.substr(speaker.size()), " ");
  const auto is_compiler = [](std::string_view word) { return word == "cc1plus" || word == "cc1"; };
  return is_from_driver &&
         (contains(line, "unable to execute command") || contains(line, "due to signal 9") ||
          std::any_of(words.begin(), words.end(), is_compiler));
}

bool was_killed(const ChildResult& result) {
  const auto lines = split(result.output, "\n");
  return result.status == 128 + SIGKILL ||
         (result.status != 0 && std::any_of(lines.begin(), lines.end(), reports_killed_child));
}

// A debugger can call any member function, so it needs the declarations of them all.
bool is_debug_build(const CompileCommand& command) {
  bool has_types = false;
  bool is_optimised = false;
  for (const auto& option : command.host_options()) {
    if (option == "-g0" || option == "-g1") {
      has_types = false;
    } else if (option == "-g" || option == "-G" || option == "--debug" ||
               starts_with_any(option,
                               {"-g2", "-g3", "-ggdb", "-gdwarf", "-glldb", "--device-debug"})) {
      has_types = true;
    } else if (starts_with_any(option, {"-O", "--optimize"})) {
      is_optimised = option != "-O0" && option != "-Og";
    }
  }
  return has_types && !is_optimised;
}

// CMake refuses such flags where it can see them, but only the command line shows every one.
void refuse_other_string_abi(const CompileCommand& command) {
  std::string flag;
  for (const auto& option : command.host_options()) {
    flag = contains(option, "_GLIBCXX_USE_CXX11_ABI=") && flag != "-stdlib=libc++" ? option : flag;
    flag = option == "-stdlib=libc++" ? option : flag;
  }
  if (!command.cxx11_abi.empty() && !flag.empty() && !ends_with(flag, "=" + command.cxx11_abi)) {
    throw BadInput(
        concat({command.source, " [cxx11-abi]: its flags hold ", flag,
                ", but torch uses libstdc++ with _GLIBCXX_USE_CXX11_ABI=", command.cxx11_abi,
                ". Remove that flag: the right one is added for you."}));
  }
}

std::size_t architecture_count(const CompileCommand& command) {
  std::set<std::string> architectures;
  for (const auto& value : command.values_of("--generate-code") + command.values_of("-gencode")) {
    architectures.emplace(before(value, ","));
  }
  return std::max<std::size_t>(architectures.size(), 1);
}

class Job {
 public:
  explicit Job(CompileCommand command)
      : command_(std::move(command)),
        history_(read_history(history_file())),
        uses_torch_(may_include_torch(command_)) {}

  int run() {
    const bool tries_lean = command_.may_be_lean && uses_torch_ && !is_debug_build(command_) &&
                            history_.full_compiles_to_go == 0;
    const auto lean = tries_lean ? compile_with_retry(/*lean=*/true) : std::nullopt;
    const bool is_lean = lean && lean->status == 0;
    const ChildResult result = is_lean ? *lean : *compile_with_retry(/*lean=*/false);
    std::cerr << result.output
              << (result.status == 127 ? ": " + command_.with({}).front() + "\n" : "");
    if (result.status != 0) {
      return result.status;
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
    return 0;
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
    const std::size_t threads = command_.is_cuda ? set_nvcc_threads(lean, megabytes) : 1;
    const Need need{megabytes * std::min(threads, architecture_count(command_)), rank(),
                    threads > 1};
    if (lean && !command_.is_cuda) {
      return compile_lean_cxx(command_, need);
    }
    std::optional<Slot> slot;
    if (!compiles_elsewhere(command_)) {
      slot.emplace(command_.lock_file, need);
    }
    return lean ? compile_lean_cuda(command_) : run_child(command_.with(command_.options));
  }

  // By the environment, so that the command line is the same on every machine that shares a cache.
  std::size_t set_nvcc_threads(bool lean, std::size_t megabytes) const {
    const Machine machine = read_machine();
    // With one architecture, two threads preprocess for the host and the device at once. Both would
    // report a missing header, but a lean compile's errors are never shown.
    const std::size_t useful = std::max<std::size_t>(architecture_count(command_), lean ? 2 : 1);
    const std::size_t most =
        std::min({useful, machine.cores, limit_from("NVCC_THREADS", machine.cores),
                  limit_from("MAX_JOBS", machine.cores)});
    for (const auto& own : command_.values_of("--threads") + command_.values_of("-t")) {
      if (!own.empty() && is_digit(own[0])) {
        return own == "0" ? most : std::min<std::size_t>(std::atoi(own.c_str()), useful);
      }
    }
    const std::size_t threads =
        std::clamp<std::size_t>(usable(machine.megabytes) / megabytes, 1, most);
    if (!contains(nvcc_flags_, "--threads") && !contains(" " + nvcc_flags_, " -t")) {
      setenv("NVCC_APPEND_FLAGS",
             (nvcc_flags_ + (threads > 1 ? " --threads=" + std::to_string(threads) : "")).c_str(),
             1);
    }
    return threads;
  }

  const CompileCommand command_;
  History history_;
  const bool uses_torch_;
  const std::string nvcc_flags_{environment_variable("NVCC_APPEND_FLAGS")};
};

}  // namespace

int launch(CompileCommand command) {
  // Such as the build system's own scans.
  if (command.object.empty() || !is_file(command.source) ||
      command.has_option({"-E", "-S", "-fsyntax-only"})) {
    become(command.with(command.options));
  }
  refuse_other_string_abi(command);
  // The compiler's output goes through a pipe, where it would leave the colours out.
  if (!command.is_cuda && isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb") {
    command.options.insert(command.options.begin(), "-fdiagnostics-color=always");
  }
  return Job(std::move(command)).run();
}

}  // namespace torchext
