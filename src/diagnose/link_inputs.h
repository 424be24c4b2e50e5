#pragma once

#include <deque>

#include "bytes/mapped_file.h"
#include "elf/static_symbols.h"

namespace torchext {

// The object files and archives that a library was linked from.
class LinkInputs {
 public:
  struct Object {
    std::string name;  // "ops.cpp.o" or "libhelper.a(util.cpp.o)"
    bool is_in_archive;
  };
  using Visitor = std::function<void(const Object&, const StaticSymbol&)>;

  // Files of other kinds, such as linker scripts and thin archives, add nothing.
  explicit LinkInputs(const std::vector<std::string>& paths);

  void for_each_symbol(const Visitor& visit) const;

 private:
  std::deque<MappedFile> files_;
  std::vector<std::pair<Object, ElfFile>> objects_;
};

}  // namespace torchext
