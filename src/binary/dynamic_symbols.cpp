#include "binary/dynamic_symbols.h"

#include <algorithm>

namespace torchext {
namespace {

constexpr const char* kHashTable = "the symbol hash table";
constexpr const char* kVersions = "the symbol versions";
constexpr Elf64_Versym kHidden = 0x8000;
constexpr std::size_t kMostVersions = kHidden;

std::uint32_t word(Bytes table, std::uint64_t index) {
  return read<std::uint32_t>(table, index * 4, kHashTable);
}

// DT_GNU_HASH: a header, a Bloom filter, buckets, and a hash for each symbol from `first` on.
struct GnuHash {
  explicit GnuHash(Bytes bytes)
      : table(bytes), buckets(word(bytes, 0)), first(word(bytes, 1)), filter_size(word(bytes, 2)) {
    if (buckets == 0 || filter_size == 0) {
      throw BadInput("damaged: the symbol hash table is empty");
    }
  }
  bool may_hold(std::uint32_t hash) const {
    const std::uint64_t place = 2 + hash / 64 % filter_size;
    return (read<std::uint64_t>(table, place * 8, kHashTable) >> (hash % 64) & 1U) != 0;
  }
  std::uint64_t bucket(std::uint64_t index) const {
    return word(table, 4 + 2 * filter_size + index);
  }
  // The low bit ends a chain.
  std::uint32_t hash_of(std::uint64_t symbol) const { return bucket(buckets + symbol - first); }

  Bytes table;
  std::uint64_t buckets, first, filter_size;
};

std::uint32_t sysv_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const unsigned char letter : name) {
    hash = (hash << 4U) + letter;
    hash = (hash ^ (hash & 0xF0000000U) >> 24U) & 0x0FFFFFFFU;
  }
  return hash;
}

// The relocation that gives a thread-local variable's offset from the thread pointer.
std::uint32_t thread_offset_relocation(const std::string& machine) {
  return machine == "aarch64" ? R_AARCH64_TLS_TPREL
         : machine == "ppc64" ? R_PPC64_TPREL64
                              : R_X86_64_TPOFF64;
}

Bytes sized_table(const ElfFile& elf, Elf64_Sxword start, Elf64_Sxword size) {
  const std::uint64_t length = elf.dynamic_value(size).value_or(0);
  return length == 0 ? Bytes() : slice(elf.dynamic_table(start), 0, length, "a dynamic table");
}

}  // namespace

HashedName::HashedName(std::string_view text) : name(text) {
  for (const unsigned char letter : name) {
    gnu_hash = gnu_hash * 33 + letter;
  }
}

DynamicSymbols::DynamicSymbols(const ElfFile& elf)
    : strings_(sized_table(elf, DT_STRTAB, DT_STRSZ)),
      symbols_(elf.dynamic_table(DT_SYMTAB)),
      gnu_hash_(elf.dynamic_table(DT_GNU_HASH)),
      sysv_hash_(elf.dynamic_table(DT_HASH)),
      versions_(elf.dynamic_table(DT_VERSYM)),
      relocations_(sized_table(elf, DT_RELA, DT_RELASZ)),
      call_relocations_(sized_table(elf, DT_JMPREL, DT_PLTRELSZ)),
      offset_relocation_(thread_offset_relocation(elf.machine())) {
  // Relative relocations come first, name no symbol, and are nearly all of them.
  const std::uint64_t relative = std::min<std::uint64_t>(
      elf.dynamic_value(DT_RELACOUNT).value_or(0), relocations_.size() / sizeof(Elf64_Rela));
  relocations_.remove_prefix(relative * sizeof(Elf64_Rela));
  read_needed_versions(elf.dynamic_table(DT_VERNEED));
  read_defined_versions(elf.dynamic_table(DT_VERDEF));
}

void DynamicSymbols::read_needed_versions(Bytes table) {
  std::size_t count = 0;
  for (std::uint64_t offset = 0, step = table.size(); step != 0; offset += step) {
    const auto need = read<Elf64_Verneed>(table, offset, kVersions);
    for (std::uint64_t place = offset + need.vn_aux, next = 1; next != 0; place += next) {
      if (++count > kMostVersions) {
        throw BadInput("damaged: too many symbol versions");
      }
      const auto version = read<Elf64_Vernaux>(table, place, kVersions);
      const auto name = version_names_[version.vna_other % kHidden] =
          string_at(strings_, version.vna_name);
      if ((version.vna_flags & VER_FLG_WEAK) == 0) {
        needed_versions_.push_back({string_at(strings_, need.vn_file), name});
      }
      next = version.vna_next;
    }
    step = need.vn_next;
  }
}

void DynamicSymbols::read_defined_versions(Bytes table) {
  for (std::uint64_t offset = 0, step = table.size(); step != 0; offset += step) {
    if (defined_versions_.size() > kMostVersions) {
      throw BadInput("damaged: too many symbol versions");
    }
    const auto version = read<Elf64_Verdef>(table, offset, kVersions);
    const auto name = read<Elf64_Verdaux>(table, offset + version.vd_aux, kVersions).vda_name;
    defined_versions_.push_back(string_at(strings_, name));
    if ((version.vd_flags & VER_FLG_BASE) == 0) {
      version_names_[version.vd_ndx % kHidden] = defined_versions_.back();
    }
    step = version.vd_next;
  }
}

Elf64_Sym DynamicSymbols::symbol(std::uint64_t index) const {
  return read<Elf64_Sym>(symbols_, index * sizeof(Elf64_Sym), "a symbol");
}

Elf64_Versym DynamicSymbols::version_index(std::uint64_t index) const {
  return versions_.empty() ? 0 : read<Elf64_Versym>(versions_, index * 2, kVersions);
}

std::string_view DynamicSymbols::version_name(std::uint64_t index) const {
  const auto found = version_names_.find(version_index(index) % kHidden);
  return found == version_names_.end() ? std::string_view() : found->second;
}

std::vector<Import> DynamicSymbols::imports() const {
  std::vector<Import> imports;
  std::vector<bool> seen(symbols_.size() / sizeof(Elf64_Sym));
  for (Bytes table : {relocations_, call_relocations_}) {
    for (; table.size() >= sizeof(Elf64_Rela); table.remove_prefix(sizeof(Elf64_Rela))) {
      const auto index = ELF64_R_SYM(read<Elf64_Rela>(table, 0, "a relocation").r_info);
      const Elf64_Sym used = symbol(index);
      if (used.st_shndx == SHN_UNDEF && ELF64_ST_BIND(used.st_info) == STB_GLOBAL && !seen[index]) {
        seen[index] = true;
        imports.push_back({string_at(strings_, used.st_name), version_name(index)});
      }
    }
  }
  return imports;
}

bool DynamicSymbols::has_import(std::string_view name) const {
  const auto all = imports();
  return std::ranges::any_of(all, [name](const Import& symbol) { return symbol.name == name; });
}

bool DynamicSymbols::needs_static_tls() const {
  for (Bytes table = relocations_; table.size() >= sizeof(Elf64_Rela);
       table.remove_prefix(sizeof(Elf64_Rela))) {
    const auto info = read<Elf64_Rela>(table, 0, "a relocation").r_info;
    const auto type = ELF64_R_TYPE(info);
    if (type == offset_relocation_ &&
        (ELF64_R_SYM(info) == 0 || symbol(ELF64_R_SYM(info)).st_shndx != SHN_UNDEF)) {
      return true;
    }
  }
  return false;
}

bool DynamicSymbols::defines(std::uint64_t index, std::string_view name,
                             std::string_view version) const {
  const Elf64_Sym candidate = symbol(index);
  if (candidate.st_shndx == SHN_UNDEF || ELF64_ST_BIND(candidate.st_info) == STB_LOCAL ||
      string_at(strings_, candidate.st_name) != name) {
    return false;
  }
  if (version.empty()) {
    // A library that was linked before versions existed gets the oldest.
    return version_index(index) <= kHidden + 2;
  }
  const auto offered = version_name(index);
  return offered.empty() || offered == version;
}

bool DynamicSymbols::exports(const HashedName& wanted, std::string_view version) const {
  if (!gnu_hash_.empty()) {
    const GnuHash table(gnu_hash_);
    if (!table.may_hold(wanted.gnu_hash)) {
      return false;
    }
    for (auto index = table.bucket(wanted.gnu_hash % table.buckets); index != 0; ++index) {
      const std::uint32_t hash = table.hash_of(index);
      if ((hash | 1U) == (wanted.gnu_hash | 1U) && defines(index, wanted.name, version)) {
        return true;
      }
      if ((hash & 1U) != 0) {
        break;
      }
    }
  } else if (!sysv_hash_.empty() && word(sysv_hash_, 0) != 0) {
    const std::uint64_t buckets = word(sysv_hash_, 0);
    std::uint64_t steps_left = sysv_hash_.size() / 4;
    for (auto index = word(sysv_hash_, 2 + sysv_hash(wanted.name) % buckets); index != 0;
         index = word(sysv_hash_, 2 + buckets + index)) {
      if (steps_left-- == 0) {
        throw BadInput("damaged: the symbol hash table has a loop");
      }
      if (defines(index, wanted.name, version)) {
        return true;
      }
    }
  }
  return false;
}

std::uint64_t DynamicSymbols::end_of_exports() const {
  if (gnu_hash_.empty()) {
    return sysv_hash_.empty() ? 0 : word(sysv_hash_, 1);
  }
  const GnuHash table(gnu_hash_);
  std::uint64_t last = 0;
  for (std::uint64_t index = 0; index < table.buckets; ++index) {
    last = std::max(last, table.bucket(index));
  }
  while (last != 0 && (table.hash_of(last) & 1U) == 0) {
    ++last;
  }
  return last + 1;
}

void DynamicSymbols::for_each_export(const std::function<void(std::string_view)>& visit) const {
  for (std::uint64_t index = 1, end = end_of_exports(); index < end; ++index) {
    const Elf64_Sym candidate = symbol(index);
    if (candidate.st_shndx != SHN_UNDEF && ELF64_ST_BIND(candidate.st_info) != STB_LOCAL) {
      visit(string_at(strings_, candidate.st_name));
    }
  }
}

}  // namespace torchext
