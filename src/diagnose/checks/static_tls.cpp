// Thread-local data that dlopen must fit into the little room that glibc set aside at start-up.

#include "base/files.h"
#include "base/variables.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

// glibc's TLS_STATIC_SURPLUS, and what its alignment may add.
constexpr std::uint64_t kMostRoom = 1664 + 64;

std::uint64_t static_tls_bytes(const Library& library) {
  // A sanitizer's runtime has to be preloaded, and then takes none of that room.
  const bool is_preloaded = starts_with_any(
      name_of(library.path), {"libasan", "libhwasan", "liblsan", "libtsan", "libclang_rt"});
  const std::uint64_t bytes = is_preloaded ? 0 : library.elf.thread_local_bytes();
  return bytes != 0 && library.symbols.needs_static_tls() ? bytes : 0;
}

}  // namespace

void check_static_tls(const Subject& subject, Findings& findings) {
  std::uint64_t own = 0;
  std::vector<std::string> evidence;
  for (const Library* library : subject.load.added) {
    if (const std::uint64_t bytes = static_tls_bytes(*library); bytes != 0) {
      own += bytes;
      evidence.push_back(
          concat({who(subject, library), " needs ", std::to_string(bytes), " bytes"}));
    }
  }
  if (own == 0) {
    return;
  }
  std::uint64_t torchs = 0;
  for (const Library* library : subject.target.process.loaded_later()) {
    torchs += subject.target.python ? static_tls_bytes(*library) : 0;
  }
  if (own + torchs <= kMostRoom) {
    return;
  }
  evidence.push_back(concat({"glibc has at most ", std::to_string(kMostRoom), ", and torch takes ",
                             std::to_string(torchs)}));
  // A program that links it has all the room that it needs, and a tunable can add more.
  const bool must_fail =
      subject.target.python && !environment_variable("GLIBC_TUNABLES").contains("glibc.rtld.");
  findings.push_back({Code::kGlibc,
                      "it needs more static thread-local storage than glibc keeps for dlopen.",
                      "Remove -ftls-model=initial-exec and tls_model attributes, or preload the "
                      "library that has them with LD_PRELOAD.",
                      evidence, must_fail ? Severity::kError : Severity::kWarning});
}

}  // namespace torchext
