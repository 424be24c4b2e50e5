#include "compile/cache/precompiled.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/child.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "compile/cache/cache.h"
#include "compile/schedule/slot.h"

namespace torchext {
namespace {

constexpr std::size_t kSmallestHeaders = std::size_t{2} << 20U;

// The build tool waits for as long as anything holds its pipes, or its job tokens.
void detach() {
  setsid();
  for (int file = 0; file < 1024; ++file) {
    close(file);
  }
  for (int file = 0; file < 3; ++file) {
    open("/dev/null", O_RDWR);
  }
  const sched_param none{};
  sched_setscheduler(0, SCHED_IDLE, &none);
}

bool take_lock(const std::string& path, bool waits) {
  return flock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666),
               LOCK_EX | (waits ? 0 : LOCK_NB)) == 0;
}

// A rebuild of a hundred files must not leave a hundred of these to do.
bool takes_place_in_queue(const std::string& folder) {
  const auto places = {"/.queue1", "/.queue2", "/.queue3", "/.queue4"};
  return any_of(
      places, [&folder](const char* place) { return take_lock(folder + place, /*waits=*/false); });
}

}  // namespace

PrecompiledHeaders::PrecompiledHeaders(const CompileCommand& command, const Words& options,
                                       const lean::LeanText& lean, bool is_gcc)
    : command_(command), options_(options), lean_(lean) {
  const std::string folder = cache_folder("headers");
  const auto headers = std::string_view(lean.text).substr(0, lean.headers_size);
  // A compiler cache or a farm cannot read a precompiled header.
  if (is_gcc && headers.size() >= kSmallestHeaders && command.launcher.empty() &&
      cache_limit_in_bytes() != 0 && !folder.empty() &&
      folder.find_first_of("\"\\\n") == std::string::npos) {
    const std::string compiler = real_path(program_path(command.compiler.front()));
    const std::string key = content_hash(
        concat({join(Words{compiler, stamp_of(compiler)} + options, "\n"), "\n", headers}));
    path_ = key.empty() ? "" : concat({folder, "/", key, ".gch"});
  }
}

bool PrecompiledHeaders::exist() const {
  // Updates the file's time, by which the cache is trimmed.
  return !path_.empty() && utimensat(AT_FDCWD, path_.c_str(), nullptr, 0) == 0;
}

std::string PrecompiledHeaders::text_that_uses_them() const {
  const std::string_view whole = lean_.text;
  std::string text =
      concat({before(whole, "\n"), "\n#pragma GCC pch_preprocess \"", path_, "\"\n"});
  // The line markers say which file the rest is in, and GCC forgets these pragmas.
  for (std::string_view rest = whole.substr(0, lean_.headers_size); contains(rest, "\n");) {
    const auto line = before(rest, "\n");
    text.append(starts_with_any(line, {"# ", "#pragma pack", "#pragma GCC diagnostic",
                                       "#pragma GCC visibility"})
                    ? line
                    : "") += '\n';
    rest.remove_prefix(line.size() + 1);
  }
  return text.append(whole.substr(lean_.headers_size));
}

void PrecompiledHeaders::make_later(bool is_first_build) const {
  if (!path_.empty() && fork() == 0) {
    detach();
    make(is_first_build);
    _exit(0);
  }
}

void PrecompiledHeaders::make(bool is_first_build) const {
  const std::string folder = folder_of(path_);
  // Only one runs at a time, so fixed temporary names are safe, and leftovers are overwritten.
  const std::string source = folder + "/draft.ii";
  const std::string draft = folder + "/draft.gch";
  make_folder(folder);
  if (!takes_place_in_queue(folder) || !take_lock(folder + "/.lock", /*waits=*/!is_first_build)) {
    return;
  }
  do {
    sleep(1);
  } while (Slot::is_any_taken(command_.lock_file));
  // pip deletes its build folder at once.
  if (exist() || !is_file(absolute_path(command_.lock_file)) ||
      !write_text(source, lean_.text.substr(0, lean_.headers_size) + "\n")) {
    return;
  }
  if (run_child(command_.compiler + options_ +
                Words{"-w", "-fpreprocessed", "-x", "c++-header", source, "-o", draft})
          .status == 0) {
    std::rename(draft.c_str(), path_.c_str());
  }
  std::remove(source.c_str());
  trim_cache(folder);
}

}  // namespace torchext
