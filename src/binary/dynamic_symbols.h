#pragma once

#include <functional>
#include <map>

#include "binary/elf_file.h"

namespace torchext {

// A symbol that a library takes from another.
struct Import {
  std::string_view name;
  std::string_view version;  // such as GLIBC_2.34, or empty
};

struct VersionNeed {
  std::string_view library;
  std::string_view version;
};

// A name with its hash, which is the same for every library that is searched.
struct HashedName {
  explicit HashedName(std::string_view text);
  std::string_view name;
  std::uint32_t gnu_hash = 5381;
};

// The symbols that the dynamic loader sees. Every method throws BadInput on damage.
class DynamicSymbols {
 public:
  explicit DynamicSymbols(const ElfFile& elf);

  // What must be found for a load to succeed: not weak, and used by a relocation.
  std::vector<Import> imports() const;
  bool has_import(std::string_view name) const;
  // Whether it reaches its own thread-local data at a fixed offset, as the initial-exec model does.
  bool needs_static_tls() const;
  bool exports(const HashedName& wanted, std::string_view version = {}) const;
  void for_each_export(const std::function<void(std::string_view)>& visit) const;

  const std::vector<VersionNeed>& needed_versions() const { return needed_versions_; }
  const std::vector<std::string_view>& defined_versions() const { return defined_versions_; }

  // Every name, imported or exported, between NULs.
  Bytes names() const { return strings_; }

 private:
  void read_needed_versions(Bytes table);
  void read_defined_versions(Bytes table);
  Elf64_Sym symbol(std::uint64_t index) const;
  Elf64_Versym version_index(std::uint64_t index) const;
  std::string_view version_name(std::uint64_t index) const;
  bool defines(std::uint64_t index, std::string_view name, std::string_view version) const;
  std::uint64_t end_of_exports() const;

  Bytes strings_, symbols_, gnu_hash_, sysv_hash_, versions_, relocations_, call_relocations_;
  std::uint32_t offset_relocation_;
  std::map<Elf64_Versym, std::string_view> version_names_;
  std::vector<VersionNeed> needed_versions_;
  std::vector<std::string_view> defined_versions_;
};

}  // namespace torchext
