#pragma once

#include "compile/command/compile_command.h"

namespace torchext {

// Compiles when the machine has room, with lean headers if they serve. Returns the exit status.
int launch(CompileCommand command);

}  // namespace torchext
