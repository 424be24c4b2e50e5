#pragma once

#include "base/child.h"
#include "compile/command/compile_command.h"

namespace torchext {

// Compiles when the machine has room, with lean headers if they serve. Prints the
// compiler's output, and returns it too.
ChildResult launch(CompileCommand command);

}  // namespace torchext
