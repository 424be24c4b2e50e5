#pragma once

#include <elf.h>

#include <optional>
#include <string_view>
#include <vector>

#include "bytes/view.h"

namespace torchext {

struct DynamicSection {
  std::string_view soname;
  std::vector<std::string_view> needed;
  std::string_view search_path;  // DT_RUNPATH, else DT_RPATH
};

// A 64-bit ELF file in this machine's byte order. Every result points into the given bytes,
// and every method throws BadInput on damage.
class ElfFile {
 public:
  explicit ElfFile(Bytes bytes);

  std::uint16_t machine() const { return header_.e_machine; }

  // These two go by segments, as the dynamic loader does, so stripping does not affect them.
  std::optional<Bytes> note(std::string_view owner) const;
  DynamicSection dynamic_section() const;

  // Empty if there is no such section.
  Bytes section(std::string_view name) const;

 private:
  Bytes content(const Elf64_Phdr& segment) const;
  Bytes bytes_at_address(std::uint64_t address, std::uint64_t size) const;

  Bytes bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace torchext
