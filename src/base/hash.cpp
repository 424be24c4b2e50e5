#include "base/hash.h"

#include <cstdio>
#include <memory>

#include "base/child.h"

namespace torchext {

// Through coreutils, because no hashing library has headers on both Debian and PyPI.
std::string content_hash(std::string_view text) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0) {
    return "";
  }
  const ChildResult child = run_child(
      {"sha256sum", "/proc/self/fd/" + std::to_string(fileno(file.get()))}, Capture::kOutput);
  return child.status == 0 ? child.output.substr(0, 64) : "";
}

}  // namespace torchext
