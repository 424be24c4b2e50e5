#pragma once

namespace torchext {

// Finds the command, reads its options, and runs it or prints help. Returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace torchext
