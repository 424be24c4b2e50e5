// The symbols that the static linker sees, in object files, archives and unstripped libraries.
#pragma once

#include <functional>

#include "binary/elf_file.h"

namespace torchext {

struct StaticSymbol {
  std::string_view name;
  bool is_defined;
  bool is_local;
};

// Returns false if the file is stripped.
bool for_each_static_symbol(const ElfFile& elf,
                            const std::function<void(const StaticSymbol&)>& visit);

struct ObjectFile {
  std::string_view member;  // its name in the archive; empty if there is no archive
  Bytes content;
};

// The 64-bit ELF objects in an archive, or the file itself if it is one. LLVM bitcode is left out.
std::vector<ObjectFile> object_files(Bytes file);

}  // namespace torchext
