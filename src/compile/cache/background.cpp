#include "compile/cache/background.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

#include "base/files.h"
#include "base/text.h"
#include "base/variables.h"
#include "compile/schedule/slot.h"

namespace torchext {
namespace {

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
  // Linux may share the cores between sessions first, whatever their processes' priorities.
  std::ofstream("/proc/self/autogroup") << 19;
}

bool take_lock(const std::string& path, bool waits) {
  return flock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666),
               LOCK_EX | (waits ? 0 : LOCK_NB)) == 0;
}

// A rebuild of a hundred files must not leave a hundred jobs to do.
bool takes_place_in_queue(const std::string& folder) {
  const auto places = {"/.queue1", "/.queue2", "/.queue3", "/.queue4"};
  return std::ranges::any_of(
      places, [&folder](const char* place) { return take_lock(folder + place, /*waits=*/false); });
}

}  // namespace

void run_after_build(const std::string& lock_file, const std::string& folder, bool is_worth_waiting,
                     const std::function<void()>& work) {
  if (!environment_variable("TORCHEXT_ONE_OFF").empty() || fork() != 0) {
    return;
  }
  detach();
  make_folder(folder);
  if (takes_place_in_queue(folder) && take_lock(folder + "/.lock", is_worth_waiting)) {
    do {
      sleep(1);
    } while (Slot::is_any_taken(lock_file));
    if (is_file(absolute_path(lock_file))) {  // Else the build folder is gone already.
      work();
    }
  }
  _exit(0);
}

}  // namespace torchext
