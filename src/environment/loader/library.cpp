#include "environment/loader/library.h"

#include "base/files.h"

namespace torchext {

Library::Library(const std::string& file_path, const std::string& content_path)
    : path(absolute_path(file_path)),
      real_path(file_path == content_path
                    ? torchext::real_path(path)
                    : torchext::real_path(folder_of(path)) + "/" + name_of(path)),
      file(content_path),
      elf(file.bytes()),
      dynamic(elf.dynamic_section()),
      symbols(elf) {
  if (!elf.is_loadable()) {
    throw BadInput("not a shared library");
  }
}

const Library& open_library(const std::string& path) {
  static std::map<std::string, std::unique_ptr<const Library>> opened;
  auto& library = opened[path];
  try {
    if (!library) {
      library = std::make_unique<const Library>(path);
    }
  } catch (const BadInput& error) {
    throw BadInput(path + ": " + error.what());
  }
  return *library;
}

const Library* try_library(const std::string& path) {
  try {
    return is_file(path) ? &open_library(path) : nullptr;
  } catch (const BadInput&) {
    return nullptr;
  }
}

}  // namespace torchext
