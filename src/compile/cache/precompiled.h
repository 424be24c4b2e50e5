#pragma once

#include "compile/command/compile_command.h"
#include "compile/lean/prune.h"

namespace torchext {

// GCC's precompiled form of the headers that a lean file starts with. An edit that uses nothing new
// of torch's leaves them as they were, and then the compile parses only the user's own text.
class PrecompiledHeaders {
 public:
  // `options` are those that the lean text is compiled with, without its file names.
  PrecompiledHeaders(const CompileCommand& command, const Words& options,
                     const lean::LeanText& lean, bool is_gcc);

  bool exist() const;
  const std::string& path() const { return path_; }
  // The lean text, with a reference to them in place of the headers.
  std::string text_that_uses_them() const;

  // In a process of its own, at the lowest priority, once the build has no compile left.
  // In a first build only one file gets its turn, since most will never be edited.
  void make_later(bool is_first_build) const;

 private:
  void make(bool is_first_build) const;

  const CompileCommand& command_;
  const Words& options_;
  const lean::LeanText& lean_;
  std::string path_;  // empty if none are to be made or used
};

}  // namespace torchext
