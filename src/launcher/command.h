#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace torchext {

using Words = std::vector<std::string>;

// One compile, as the build system asked for it.
struct CompileCommand {
  // From: SETTING... -- [USER'S LAUNCHER...] COMPILER OPTION...   Throws BadInput.
  explicit CompileCommand(const Words& arguments);

  bool is_cuda = false;
  bool may_be_lean = false;
  std::string lock_file;  // shared by the compiles of one build
  Words torch_folders;    // the only headers that may be pruned
  std::string cxx11_abi;  // torch's: "0" or "1". Empty if either is allowed

  Words launcher, compiler, options;
  std::string source, object;  // empty if this is no plain compile of one file

  bool has_option(std::initializer_list<std::string_view> starts) const;
  // The values of an option that may be joined to its value, with or without "=".
  Words values_of(std::string_view name) const;
  // Its options, with those that nvcc passes to the host compiler taken out of their lists.
  Words host_options() const;
  // The whole command line, with these in place of its options.
  Words with(const Words& other_options) const;
};

Words operator+(Words left, const Words& right);

// The name of a file in the cache for something that this text describes.
std::string key_of(std::string_view description);

}  // namespace torchext
