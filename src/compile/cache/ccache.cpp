#include "compile/cache/ccache.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <tuple>

#include "base/files.h"

namespace torchext {

namespace {

// An executable file in memory. ccache splits its prefix at spaces, which any folder may hold.
class Script {
 public:
  explicit Script(const Words& command) : file_(memfd_create("compile", 0)) {
    // The compiler may be a link to ccache, which must not run this script again.
    std::string text = "#!/bin/sh\nunset CCACHE_PREFIX CCACHE_COMPILERCHECK\nexec";
    for (const auto& word : command) {
      text += " " + shell_word(word);
    }
    std::ignore = write(file_, text.data(), text.size());
  }
  ~Script() { close(file_); }
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  std::string path() const { return "/proc/self/fd/" + std::to_string(file_); }

 private:
  int file_;
};

}  // namespace

bool is_local_ccache(const Words& launcher) {
  // Asking through a script also shows that this system lets one run.
  return launcher.size() == 1 && name_of(launcher[0]) == "ccache" &&
         run_child({Script({launcher[0], "--get-config", "prefix_command"}).path()}).output == "\n";
}

ChildResult run_on_miss(const Words& lookup, const Words& compile) {
  const Script script(compile);
  return run_child(Words{"env", "CCACHE_PREFIX=" + script.path()} + lookup);
}

ChildResult run_on_miss(const std::string& ccache, const std::string& key,
                        const std::string& object, const Words& compile) {
  // ccache hashes a preprocessed file as it is. `false` stands for the compiler, and never runs.
  const std::string file = object + ".key.ii";
  if (!write_text(file, key + "\n")) {
    return run_child(compile);
  }
  ChildResult result = run_on_miss(
      {"CCACHE_COMPILERCHECK=none", ccache, "false", "-c", file, "-o", object}, compile);
  std::remove(file.c_str());
  return result;
}

}  // namespace torchext
