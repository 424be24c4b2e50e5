#include "compile/schedule/machine.h"

#include <gtest/gtest.h>

#include "base/files.h"

namespace torchext {
namespace {

Machine machine_with(std::initializer_list<std::pair<const char*, const char*>> files) {
  const ScratchFolder root;
  write_text(root.path() + "/proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\n");
  for (const auto& [name, text] : files) {
    write_text(root.path() + name, text);
  }
  return read_machine(root.path());
}

TEST(Machine, TakesTheLimitsOfAGroupAboveItsOwn) {
  const Machine machine =
      machine_with({{"/proc/self/cgroup", "0::/jobs/one\n"},
                    {"/sys/fs/cgroup/jobs/one/memory.max", "max\n"},
                    {"/sys/fs/cgroup/jobs/memory.max", "2147483648\n"},
                    {"/sys/fs/cgroup/jobs/memory.current", "2147483648\n"},
                    {"/sys/fs/cgroup/jobs/memory.stat", "anon 1\ninactive_file 1073741824\n"},
                    {"/sys/fs/cgroup/cpu.max", "50000 100000\n"}});
  EXPECT_EQ(machine.megabytes, 2048U);
  EXPECT_EQ(machine.free_megabytes, 1024U);
  EXPECT_EQ(machine.cores, 1U);
}

TEST(Machine, ReadsVersionOneInAContainer) {
  const Machine machine =
      machine_with({{"/proc/self/cgroup", "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n"},
                    {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n"},
                    {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
                    {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(machine.megabytes, 1024U);
  EXPECT_EQ(machine.cores, 1U);
}

TEST(Machine, IsWholeWithoutLimits) {
  const Machine machine =
      machine_with({{"/proc/self/cgroup", "0::/\n"}, {"/sys/fs/cgroup/cpu.max", "max 100000\n"}});
  EXPECT_EQ(machine.megabytes, 8192U);
  EXPECT_EQ(machine.free_megabytes, 4096U);
}

}  // namespace
}  // namespace torchext
