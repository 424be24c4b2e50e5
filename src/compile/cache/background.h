// Work that goes on after a build, at the lowest priority.
#pragma once

#include <functional>
#include <string>

namespace torchext {

// Runs `work` in a process of its own, once the build that owns `lock_file` has no compile left.
// One job runs at a time for each `folder`. A few may wait for it, if they are worth that; any
// more are dropped, as all are after a one-off install.
void run_after_build(const std::string& lock_file, const std::string& folder, bool is_worth_waiting,
                     const std::function<void()>& work);

}  // namespace torchext
