#pragma once

#include <cstdint>
#include <string>

namespace torchext {

// What a compile asks of the machine.
struct Need {
  std::size_t megabytes = 0;
  std::uint32_t rank = 0;  // of those that wait, the highest goes first
  bool has_threads = false;
};

// One core and some memory, out of what the compiles of a build share. They are locked bytes of a
// file, so the kernel takes them back however the process ends.
class Slot {
 public:
  // Waits for them. A need beyond the machine's memory waits until nothing else runs.
  Slot(const std::string& lock_file, const Need& need);
  ~Slot();
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  // Whether a compile of this build runs or waits.
  static bool is_any_taken(const std::string& lock_file);

 private:
  bool try_to_take(std::size_t megabytes) const;

  int file_;
};

}  // namespace torchext
