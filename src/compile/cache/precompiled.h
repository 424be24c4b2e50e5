// GCC's precompiled form of the headers that lean files start with.
//
// Files with the same whole headers, compiler and options are a family, whichever project they are
// in. A precompiled header holds one selection of the family's declarations, and serves each file
// whose own selection lies within that; prune.h says why the program is the same. A file that none
// serves has the nearest one widened, after the build.
//
// The cache holds FAMILY-WEIGHT-HASH.gch, and beside it the selection, which has that hash.
#pragma once

#include "compile/command/compile_command.h"
#include "compile/lean/prune.h"

namespace torchext {

class PrecompiledHeaders {
 public:
  // `options` are those that the lean text is compiled with, without its file names.
  PrecompiledHeaders(const CompileCommand& command, const Words& options,
                     std::string_view preprocessed, const lean::LeanText& lean);

  // The path of one that serves this file; empty if there is none.
  std::string find();

  // In a first build only one file gets its turn, since most will never be edited.
  void make_later(bool is_first_build);

 private:
  struct Entry {
    std::string path, selection;
    std::size_t weight = 0;   // the most units that one of the files it was made for needs
    std::size_t lacking = 0;  // how many of this file's units it does not have
  };

  void identify_family();
  std::optional<Entry> nearest();
  bool precompile(const lean::LeanText& lean, std::size_t weight) const;
  void make();

  const CompileCommand& command_;
  Words options_;
  std::string_view preprocessed_;
  const lean::LeanText& lean_;
  std::string folder_;  // empty if none are to be made or used
  std::string family_;
};

}  // namespace torchext
