#pragma once

#include <memory>

#include "base/mapped_file.h"
#include "binary/dynamic_symbols.h"

namespace torchext {

// A shared library or program on disk.
struct Library {
  // Throws BadInput.
  explicit Library(const std::string& file_path) : Library(file_path, file_path) {}
  // One that is to be at `file_path`, and is for now at `content_path`.
  Library(const std::string& file_path, const std::string& content_path);

  std::string path;       // absolute
  std::string real_path;  // the same for every route to the file
  MappedFile file;
  ElfFile elf;
  DynamicSection dynamic;
  DynamicSymbols symbols;
};

// Opens each path once; the result lives as long as the program. Throws BadInput, naming the path.
const Library& open_library(const std::string& path);

// Nothing if there is no such file, or it is not a readable library.
const Library* try_library(const std::string& path);

}  // namespace torchext
