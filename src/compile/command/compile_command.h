#pragma once

#include "compile/command/options.h"

namespace torchext {

// What the build system says about a compile, besides its command line.
struct CompileSettings {
  bool is_cuda = false;
  bool may_be_lean = false;
  std::string lock_file;          // shared by the compiles of one build
  Words torch_folders;            // the only headers that may be pruned
  std::string cxx11_abi;          // torch's: "0" or "1". Empty if either is allowed
  std::size_t launcher_size = 0;  // the number of words in the user's launcher
};

struct CompileCommand : CompileSettings {
  // From: [USER'S LAUNCHER...] COMPILER OPTION...   Throws BadInput.
  CompileCommand(const CompileSettings& settings, const Words& words);

  Words launcher, compiler;
  Options options;
  std::string source, object;  // empty if this is no plain compile of one file

  bool has(Effect effect) const;
  // The values of an option, by its first spelling in the table.
  Words values_of(std::string_view name) const;
  // Its options, with those that nvcc passes to the host compiler taken out of their lists.
  Words host_options() const;
  // It has debug information for types, and no optimisation.
  bool is_debug_build() const;
  // The compiler chooses the depfile's name or rule, and would choose another without -c.
  bool has_implicit_depfile() const {
    return !values_of("-MD").empty() && (values_of("-MF").empty() || values_of("-MT").empty());
  }
  // The whole command line, with these in place of its options.
  Words with(const Words& other_options) const { return launcher + compiler + other_options; }
  Words own_options() const {
    return words_of(options, [](const Option&) { return true; });
  }
  Words whole() const { return with(own_options()); }
};

}  // namespace torchext
