// nvcc has its host compiler preprocess a file once for the host and once for each architecture.
// For a lean compile the tool stands in for that compiler, and prunes the output of each pass.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <set>

#include "base/files.h"
#include "base/hash.h"
#include "base/mapped_file.h"
#include "base/variables.h"
#include "compile/schedule/machine.h"
#include "compile/toolchain/toolchain.h"

namespace torchext::nvcc {
namespace {

constexpr const char* kTorchFoldersVariable = "TORCHEXT_TORCH_HEADERS";
constexpr const char* kPassesVariable = "TORCHEXT_PASSES";

// Compiler caches know a compiler by its path, size and time. So the script is the same for every
// build folder, and has the time of the compiler that it stands for. It holds this tool's version,
// since a cache must not serve what an earlier rule pruned.
std::string write_stand_in(const std::string& compiler, const std::string& spare_folder) {
  const std::string script =
      concat({"#!/bin/sh\n# ", TORCHEXT_VERSION, " ", before(stamp_of(compiler), " "),
              "\nexec ${TORCHEXT_TOOL:+\"$TORCHEXT_TOOL\" host-compiler} ", shell_word(compiler),
              " \"$@\"\n"});
  struct stat status{};
  stat(compiler.c_str(), &status);
  const std::array<timespec, 2> times{status.st_mtim, status.st_mtim};
  const std::string key = content_hash(script);
  for (const auto& folder : {key.empty() ? "" : cache_folder("compilers"), spare_folder}) {
    std::string path = concat({folder, "/", key, "/", name_of(compiler)});
    if (!folder.empty() &&
        (read_text(path) == script || write_text(path, script, /*executable=*/true)) &&
        access(path.c_str(), X_OK) == 0) {
      utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
      return path;
    }
  }
  return "";
}

// Relies on the names that nvcc gives its temporary files; see tests/slow/test_internals.py.
bool preprocesses_cuda_source(const Words& command) {
  return std::ranges::contains(command, "-E") &&
         (command.back().ends_with(".cpp1.ii") || command.back().ends_with(".cpp4.ii"));
}

// The file that holds this pass's text already; empty if there is none.
std::string earlier_text_of(const std::string& output) {
  const std::string folder(environment_variable(kPassesVariable));
  for (const auto& path : folder.empty() ? Words() : matching_paths(folder, "*.ii")) {
    if (output.ends_with("_" + name_of(path))) {
      return path;
    }
  }
  return "";
}

}  // namespace

bool reports_killed_child(std::string_view line) { return line.contains("due to signal 9"); }

std::size_t architecture_count(const CompileCommand& command) {
  std::set<std::string> architectures;
  for (const auto& value : command.values_of("-gencode")) {
    architectures.emplace(before(value, ","));
  }
  return std::max<std::size_t>(architectures.size(), 1);
}

const std::string& users_flags() {
  static const std::string kFlags(environment_variable("NVCC_APPEND_FLAGS"));
  return kFlags;
}

std::string host_compiler_of(const CompileCommand& command) {
  if (const Words named = command.values_of("-ccbin"); !named.empty()) {
    return program_path(named.back() + (is_folder(named.back()) ? "/gcc" : ""));
  }
  // The environment, or a script around nvcc, may name one. A step reads: #$ "/usr/bin"/g++ -E ...
  const std::string steps =
      run_child(command.compiler + Words{"--dryrun", "-E", "-x", "cu", "/dev/null"}).output;
  const auto step = after_last(before(steps, " -E "), "#$ ");
  return program_path(replace_all(before(step, " -"), "\"", ""));
}

// Through the environment, so that the command line is the same on every machine that shares a
// cache.
std::size_t set_threads(const CompileCommand& command, bool is_lean, std::size_t megabytes) {
  const std::string& flags = users_flags();
  const Machine machine = read_machine();
  // With one architecture, two threads preprocess for the host and the device at once. Both would
  // report a missing header, but a lean compile's errors are never shown.
  const std::size_t useful = std::max<std::size_t>(architecture_count(command), is_lean ? 2 : 1);
  const std::size_t most =
      std::min({useful, machine.cores, limit_from("NVCC_THREADS", machine.cores),
                limit_from("MAX_JOBS", machine.cores)});
  for (const auto& own : command.values_of("--threads")) {
    if (!own.empty() && is_digit(own[0])) {
      return own == "0" ? most : std::min<std::size_t>(std::atoi(own.c_str()), useful);
    }
  }
  const std::size_t threads =
      std::clamp<std::size_t>(usable(machine.megabytes) / megabytes, 1, most);
  if (!flags.contains("--threads") && !(" " + flags).contains(" -t")) {
    const std::string flag = threads > 1 ? " --threads=" + std::to_string(threads) : "";
    setenv("NVCC_APPEND_FLAGS", (flags + flag).c_str(), 1);
  }
  return threads;
}

std::optional<Words> options_for_stand_in(const CompileCommand& command, bool is_lean,
                                          const std::string& passes) {
  const std::string host = host_compiler_of(command);
  const std::string stand_in =
      is_file(host) ? write_stand_in(host, folder_of(command.lock_file)) : "";
  if (stand_in.empty()) {
    return std::nullopt;
  }
  setenv(kTorchFoldersVariable, is_lean ? join(command.torch_folders, "\n").c_str() : "", 1);
  setenv(kPassesVariable, passes.c_str(), 1);
  setenv("TORCHEXT_TOOL", real_path("/proc/self/exe").c_str(), 1);
  return Words{"-ccbin", stand_in} +
         words_of(command.options, [](const Option& option) { return option.name != "-ccbin"; });
}

int run_host_compiler(const Words& command) {
  const auto folders = split(environment_variable(kTorchFoldersVariable), "\n");
  if (!folders.empty() && std::ranges::contains(command, "-c") && is_gcc_program(command[0])) {
    exec(Words{command[0]} + kGcc.lean_options({command.begin() + 1, command.end()}, false));
  }
  const std::string& output = command.back();
  if (!preprocesses_cuda_source(command)) {
    exec(command);
  }
  const std::string earlier = earlier_text_of(output);
  const ChildResult result = run_child(earlier.empty() ? command : Words{"cp", earlier, output});
  std::cerr << result.output;
  if (const auto lean = result.status == 0 && !folders.empty()
                            ? lean::prune(MappedFile(output).bytes(),
                                          {folders.begin(), folders.end()}, lean::Compiler::kNvcc)
                            : std::nullopt) {
    write_text(output, lean->text);
  }
  return result.status;
}

}  // namespace torchext::nvcc
