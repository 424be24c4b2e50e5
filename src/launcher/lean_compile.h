// A compile with lean headers. Any result but success means that the full ones must be used.
#pragma once

#include <optional>

#include "launcher/command.h"
#include "launcher/slot.h"
#include "system/child.h"

namespace torchext {

// Fewer garbage collections: a seventh less time for a quarter more memory, and the same code.
constexpr const char* kGccCollectsLess = "--param=ggc-min-heapsize=320000";

// Each gives nothing if it cannot serve this command.
std::optional<ChildResult> compile_lean_cxx(const CompileCommand& command, const Need& need);
std::optional<ChildResult> compile_lean_cuda(const CompileCommand& command);

// Stands in for nvcc's host compiler, whose command line this is, and prunes what it preprocesses.
int run_host_compiler(const Words& command);

// Whether the user's launcher compiles on other machines, or schedules by itself.
bool compiles_elsewhere(const CompileCommand& command);

}  // namespace torchext
