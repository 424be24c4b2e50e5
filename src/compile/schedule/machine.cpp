#include "compile/schedule/machine.h"

#include <sched.h>

#include <algorithm>
#include <fstream>

#include "base/files.h"
#include "base/text.h"
#include "base/variables.h"

namespace torchext {
namespace {

// These files have no size, so they cannot be mapped.
std::string kernel_file(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

// 0 for none, "max" and -1.
std::size_t number_after(const std::string& text, std::string_view label = "") {
  const auto place = text.find(label);
  return place == std::string::npos ? 0 : std::max(0LL, std::atoll(&text[place + label.size()]));
}

// Version 2 has the first name of each pair, and version 1 the second.
void apply_limits(const std::string& group, Machine& machine) {
  const auto either = [&group](const char* first, const char* second) {
    return kernel_file(group + first) + kernel_file(group + second);
  };
  if (const std::size_t limit = number_after(either("/memory.max", "/memory.limit_in_bytes"))) {
    const std::size_t held = number_after(either("/memory.current", "/memory.usage_in_bytes"));
    const std::string statistics = "\n" + kernel_file(group + "/memory.stat");
    const std::string_view prefix = statistics.contains("\ntotal_") ? "\ntotal_" : "\n";
    const std::size_t cached = number_after(statistics, concat({prefix, "inactive_file "})) +
                               number_after(statistics, concat({prefix, "active_file "}));
    machine.megabytes = std::min(machine.megabytes, limit >> 20U);
    machine.free_megabytes = std::min(
        machine.free_megabytes, (limit - std::min(limit, held - std::min(held, cached))) >> 20U);
  }
  const std::string share =
      either("/cpu.max", "/cpu.cfs_quota_us") + " " + kernel_file(group + "/cpu.cfs_period_us");
  const std::size_t period = number_after(share, " ");
  if (const std::size_t quota = number_after(share); quota != 0 && period != 0) {
    machine.cores = std::min(machine.cores, (quota + period - 1) / period);
  }
}

}  // namespace

Machine read_machine(const std::string& root) {
  cpu_set_t cores;
  const std::string memory = kernel_file(root + "/proc/meminfo");
  Machine machine{
      sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores))
                                                      : CPU_SETSIZE,
      number_after(memory, "MemTotal:") >> 10U, number_after(memory, "MemAvailable:") >> 10U};
  if (machine.megabytes == 0) {
    machine.megabytes = machine.free_megabytes = machine.cores * 4096;
  }
  const std::string groups = kernel_file(root + "/proc/self/cgroup");
  for (const auto line : split(groups, "\n")) {
    const auto rest = line.substr(line.find(':') + 1);
    const std::string mount = concat({root, "/sys/fs/cgroup/", before(rest, ":")});
    // Any group above this one may hold the limit; in a container only the topmost is there.
    for (std::string path(rest.substr(rest.find(':') + 1));; path = folder_of(path)) {
      apply_limits(mount + path, machine);
      if (path.size() <= 1) {
        break;
      }
    }
  }
  return machine;
}

std::size_t limit_from(const char* variable, std::size_t otherwise) {
  const std::size_t limit = number_after(std::string(environment_variable(variable)));
  return limit == 0 ? otherwise : limit;
}

}  // namespace torchext
