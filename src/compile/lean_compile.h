#pragma once

#include <optional>

#include "base/child.h"
#include "compile/command/compile_command.h"
#include "compile/schedule/slot.h"

namespace torchext {

// With GCC or Clang: preprocesses, prunes, and compiles what is left. Nothing if it cannot be
// tried. Any result but success means that the full headers must be used.
std::optional<ChildResult> compile_lean_cxx(const CompileCommand& command, const Need& need);

// Whether torch's headers stopped it with their #error about the C++ standard.
bool refuses_standard(const ChildResult& result);

// Whether the user's launcher compiles on other machines, or schedules by itself.
bool compiles_elsewhere(const CompileCommand& command);

}  // namespace torchext
