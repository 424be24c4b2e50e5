#include "launcher/slot.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "launcher/machine.h"

namespace torchext {
namespace {

// Whoever holds the first byte is next, so that small compiles cannot starve a large one.
constexpr off_t kFirstCore = 1;
constexpr off_t kFirstShare = 1 << 16;
constexpr std::size_t kMegabytesOfShare = 128;

// A length of 0 means all that follows.
bool set_lock(int file, int request, short type, off_t start, off_t length) {
  struct flock range{type, SEEK_SET, start, length, 0};
  return fcntl(file, request, &range) == 0;
}

bool others_hold(int file, off_t start) {
  struct flock range{F_WRLCK, SEEK_SET, start, 0, 0};
  return fcntl(file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

bool take(int file, off_t first, std::size_t of, std::size_t wanted) {
  for (off_t byte = first; wanted > 0 && byte < first + static_cast<off_t>(of); ++byte) {
    wanted -= set_lock(file, F_OFD_SETLK, F_WRLCK, byte, 1) ? 1 : 0;
  }
  return wanted == 0;
}

}  // namespace

Slot::Slot(const std::string& lock_file, std::size_t megabytes)
    : file_(open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  // On a file system without locks, the build tool's own limit is all there is.
  if (set_lock(file_, F_OFD_SETLKW, F_WRLCK, 0, 1)) {
    while (!try_to_take(megabytes)) {
      set_lock(file_, F_OFD_SETLK, F_UNLCK, kFirstCore, 0);
      usleep(20000);
    }
    set_lock(file_, F_OFD_SETLK, F_UNLCK, 0, 1);
  }
}

Slot::~Slot() { close(file_); }

bool Slot::try_to_take(std::size_t megabytes) const {
  const Machine machine = read_machine();
  const std::size_t shares = usable(machine.megabytes) / kMegabytesOfShare;
  // Other programs need memory too, and the shares know nothing of them.
  return (megabytes <= machine.free_megabytes || !others_hold(file_, kFirstCore)) &&
         take(file_, kFirstCore, std::min(machine.cores, limit_from("MAX_JOBS", machine.cores)),
              1) &&
         take(file_, kFirstShare, shares, std::min(shares, megabytes / kMegabytesOfShare + 1));
}

bool Slot::is_any_taken(const std::string& lock_file) {
  const int file = open(lock_file.c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_taken = others_hold(file, 0);
  close(file);
  return is_taken;
}

}  // namespace torchext
