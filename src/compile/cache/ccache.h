// ccache as a store: it looks up one command, and after a miss another one makes the object.
#pragma once

#include "base/child.h"

namespace torchext {

// Whether the launcher is ccache alone, and sends its misses nowhere else.
bool is_local_ccache(const Words& launcher);

// Runs `lookup`, a command of ccache's. In place of the compiler, a miss runs `compile`.
ChildResult run_on_miss(const Words& lookup, const Words& compile);

// The same for a key of our own, which must cover all that decides the object.
ChildResult run_on_miss(const std::string& ccache, const std::string& key,
                        const std::string& object, const Words& compile);

}  // namespace torchext
