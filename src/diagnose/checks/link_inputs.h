#pragma once

#include <deque>

#include "binary/static_symbols.h"
#include "environment/loader/library.h"

namespace torchext {

// The object files, archives and shared libraries that a library was linked from.
class LinkInputs {
 public:
  struct Object {
    std::string name;  // "ops.cpp.o" or "libhelper.a(util.cpp.o)"
    bool is_in_archive;
  };
  using Visitor = std::function<void(const Object&, const StaticSymbol&)>;

  // Files of other kinds, such as linker scripts and thin archives, add nothing.
  // `with_symbols` is the library, as it is without stripping.
  LinkInputs(const std::vector<std::string>& paths, const Library& with_symbols);

  const Library& with_symbols() const { return with_symbols_; }
  const std::vector<std::string>& shared_libraries() const { return shared_libraries_; }

  void for_each_symbol(const Visitor& visit) const;

 private:
  const Library& with_symbols_;
  std::vector<std::string> shared_libraries_;
  std::deque<MappedFile> files_;
  std::vector<std::pair<Object, ElfFile>> objects_;
};

}  // namespace torchext
