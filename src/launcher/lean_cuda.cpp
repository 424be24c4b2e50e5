// nvcc preprocesses a file once for the host and once for each architecture, by its host compiler.
// Standing in for that, the tool prunes each pass by what that very pass holds.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "bytes/mapped_file.h"
#include "launcher/cache.h"
#include "launcher/lean_compile.h"
#include "lean/prune.h"
#include "system/environment.h"
#include "system/files.h"
#include "text/text.h"

namespace torchext {
namespace {

constexpr const char* kTorchFoldersVariable = "TORCHEXT_TORCH_HEADERS";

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
  for (const auto& folder : {cache_folder("compilers"), spare_folder}) {
    std::string path = concat({folder, "/", key_of(script), "/", name_of(compiler)});
    if (!folder.empty() &&
        (read_text(path) == script || write_text(path, script, /*executable=*/true)) &&
        access(path.c_str(), X_OK) == 0) {
      utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
      return path;
    }
  }
  return "";
}

bool is_gcc(const std::string& compiler) {
  const std::string name = "-" + name_of(real_path(compiler));
  return contains(name, "-g++") || contains(name, "-gcc") || contains(name, "-gnu-c++");
}

}  // namespace

std::optional<ChildResult> compile_lean_cuda(const CompileCommand& command) {
  const Words hosts =
      Words{"gcc"} + command.values_of("-ccbin") + command.values_of("--compiler-bindir");
  const std::string host = program_path(hosts.back() + (is_folder(hosts.back()) ? "/gcc" : ""));
  const std::string stand_in = write_stand_in(host, folder_of(command.lock_file));
  if (stand_in.empty() || command.has_option({"-keep", "--keep", "-save-temps", "--save-temps"})) {
    return std::nullopt;
  }
  Words options{"-ccbin", stand_in};
  for (auto option = command.options.begin(); option < command.options.end(); ++option) {
    if (!starts_with_any(*option, {"-ccbin", "--compiler-bindir"})) {
      options.push_back(*option);
    } else if (!contains(*option, "=")) {
      ++option;
    }
  }
  setenv(kTorchFoldersVariable, join(command.torch_folders, "\n").c_str(), 1);
  setenv("TORCHEXT_TOOL", real_path("/proc/self/exe").c_str(), 1);
  return run_child(command.with(options));
}

int run_host_compiler(const Words& command) {
  if (std::find(command.begin(), command.end(), "-c") != command.end() && is_gcc(command[0])) {
    become(Words{command[0], kGccCollectsLess} + Words(command.begin() + 1, command.end()));
  }
  const std::string& output = command.back();
  if (std::find(command.begin(), command.end(), "-E") == command.end() ||
      !(ends_with(output, ".cpp1.ii") || ends_with(output, ".cpp4.ii"))) {
    become(command);
  }
  const ChildResult result = run_child(command);
  std::cerr << result.output;
  const auto folders = split(environment_variable(kTorchFoldersVariable), "\n");
  if (const auto lean = result.status == 0
                            ? lean::prune(MappedFile(output).bytes(),
                                          {folders.begin(), folders.end()}, lean::Compiler::kNvcc)
                            : std::nullopt) {
    write_text(output, lean->text);
  }
  return result.status;
}

}  // namespace torchext
