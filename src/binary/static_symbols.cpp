#include "binary/static_symbols.h"

#include <ar.h>

#include <charconv>

#include "base/text.h"

namespace torchext {
namespace {

bool is_object(Bytes bytes) { return bytes.starts_with(ELFMAG "\2"); }

std::uint64_t decimal(std::string_view field) {
  std::uint64_t value = 0;
  std::from_chars(field.data(), field.data() + field.size(), value);
  return value;
}

}  // namespace

bool for_each_static_symbol(const ElfFile& elf,
                            const std::function<void(const StaticSymbol&)>& visit) {
  const Bytes table = elf.section(".symtab");
  const Bytes names = elf.section(".strtab");
  for (auto offset = sizeof(Elf64_Sym); offset < table.size(); offset += sizeof(Elf64_Sym)) {
    const auto symbol = read<Elf64_Sym>(table, offset, "a symbol");
    visit({string_at(names, symbol.st_name), symbol.st_shndx != SHN_UNDEF,
           ELF64_ST_BIND(symbol.st_info) == STB_LOCAL});
  }
  return !table.empty();
}

std::vector<ObjectFile> object_files(Bytes file) {
  std::vector<ObjectFile> objects;
  if (is_object(file)) {
    objects.push_back({{}, file});
  }
  Bytes long_names;
  for (std::uint64_t offset = SARMAG; file.starts_with(ARMAG) && offset < file.size();) {
    const Bytes header = slice(file, offset, sizeof(ar_hdr), "an archive member");
    const Bytes name = header.substr(0, sizeof(ar_hdr::ar_name));
    const auto size = decimal(header.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size)));
    const Bytes content = slice(file, offset + header.size(), size, "an archive member");
    offset += header.size() + size + size % 2;
    if (name.starts_with("//")) {
      long_names = content;
    } else if (is_object(content) && name.front() == '/') {
      const auto start = std::min<std::uint64_t>(decimal(name.substr(1)), long_names.size());
      objects.push_back({before(long_names.substr(start, kLongestString), "/\n"), content});
    } else if (is_object(content)) {
      objects.push_back({before(name, "/"), content});
    }
  }
  return objects;
}

}  // namespace torchext
