#pragma once

#include <elf.h>

#include <optional>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace torchext {

struct DynamicSection {
  std::string_view soname;
  std::vector<std::string_view> needed;
  std::string_view search_path;  // DT_RUNPATH, else DT_RPATH
  bool has_runpath = false;      // unlike DT_RPATH, it does not serve the needed libraries' needs
};

// A 64-bit ELF file in this machine's byte order. Every result points into the given bytes,
// and every method throws BadInput on damage.
class ElfFile {
 public:
  explicit ElfFile(Bytes bytes);

  std::string machine() const;  // "x86_64"
  bool is_loadable() const { return header_.e_type == ET_DYN || header_.e_type == ET_EXEC; }

  // These go by segments, as the dynamic loader does, so stripping does not affect them.
  std::optional<Bytes> note(unsigned type) const;  // one of TorchExtension's own
  std::uint64_t thread_local_bytes() const;
  DynamicSection dynamic_section() const;
  std::optional<std::uint64_t> dynamic_value(Elf64_Sxword tag) const;
  // From the address in this dynamic entry to the end of its segment; empty without the entry.
  Bytes dynamic_table(Elf64_Sxword tag) const;

  // Empty if there is no such section.
  Bytes section(std::string_view name) const;

 private:
  Bytes content(const Elf64_Phdr& segment) const;
  void read_dynamic_entries(Bytes table);

  Bytes bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Dyn> dynamic_entries_;
};

}  // namespace torchext
