#pragma once

#include "compile/command/compile_command.h"

namespace torchext {

// A quick guess, from #include lines alone. A wrong one costs time, and changes no result.
bool may_include_torch(const CompileCommand& command);

}  // namespace torchext
