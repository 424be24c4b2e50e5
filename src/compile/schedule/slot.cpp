#include "compile/schedule/slot.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "compile/schedule/machine.h"

namespace torchext {
namespace {

constexpr off_t kThreadsRun = 0;
constexpr off_t kFirstCore = 1;
constexpr off_t kFirstShare = 1 << 16;
constexpr off_t kQueue = off_t{1} << 32;  // a byte for each compile that waits, by rank and process
constexpr off_t kProcessIds = 1 << 22;
constexpr std::size_t kMegabytesOfShare = 128;

// A length of 0 means all that follows.
bool set_lock(int file, short type, off_t start, off_t length, int request = F_OFD_SETLK) {
  struct flock range{type, SEEK_SET, start, length, 0};
  return fcntl(file, request, &range) == 0;
}

bool others_hold(int file, off_t start, off_t length) {
  struct flock range{F_WRLCK, SEEK_SET, start, length, 0};
  return fcntl(file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

void wait_for_those_ahead(int file, off_t place) {
  set_lock(file, F_WRLCK, place + 1, 0, F_OFD_SETLKW);
  set_lock(file, F_UNLCK, place + 1, 0);
}

bool take(int file, off_t first, std::size_t of, std::size_t wanted) {
  for (off_t byte = first; wanted > 0 && byte < first + static_cast<off_t>(of); ++byte) {
    wanted -= set_lock(file, F_WRLCK, byte, 1) ? 1 : 0;
  }
  return wanted == 0;
}

}  // namespace

Slot::Slot(const std::string& lock_file, const Need& need)
    : file_(open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  const off_t place = kQueue + need.rank * kProcessIds + getpid();
  // On a file system without locks, the build tool's own limit is all there is.
  if (!set_lock(file_, F_RDLCK, place, 1, F_OFD_SETLKW)) {
    return;
  }
  if (need.rank != 0) {
    usleep(25000);  // Until those that the build tool starts with this one are in the queue.
  }
  wait_for_those_ahead(file_, place);
  while (!try_to_take(need.megabytes)) {
    set_lock(file_, F_UNLCK, kFirstCore, kQueue - kFirstCore);
    usleep(20000);
    wait_for_those_ahead(file_, place);
  }
  // While a threaded nvcc runs, other compiles lower their priority, and so use its idle time.
  if (need.has_threads) {
    set_lock(file_, F_RDLCK, kThreadsRun, 1);
  } else if (others_hold(file_, kThreadsRun, 1)) {
    std::ignore = nice(10);
  }
  set_lock(file_, F_UNLCK, place, 1);
}

Slot::~Slot() { close(file_); }

bool Slot::try_to_take(std::size_t megabytes) const {
  const Machine machine = read_machine();
  const std::size_t shares = usable(machine.megabytes) / kMegabytesOfShare;
  // Free memory counts too, since this build's reservations ignore other programs.
  return (megabytes <= machine.free_megabytes || !others_hold(file_, kFirstCore, kFirstShare)) &&
         take(file_, kFirstCore, std::min(machine.cores, limit_from("MAX_JOBS", machine.cores)),
              1) &&
         take(file_, kFirstShare, shares, std::min(shares, megabytes / kMegabytesOfShare + 1));
}

bool Slot::is_any_taken(const std::string& lock_file) {
  const int file = open(lock_file.c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_taken = others_hold(file, 0, 0);
  close(file);
  return is_taken;
}

}  // namespace torchext
