#include "elf/elf_file.h"

namespace torchext {
namespace {

constexpr unsigned char kOwnByteOrder =
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB;

template <typename Entry>
std::vector<Entry> read_table(Bytes bytes, std::uint64_t offset, std::uint64_t count,
                              const char* what) {
  const Bytes table = slice(bytes, offset, count * sizeof(Entry), what);
  std::vector<Entry> entries;
  for (std::uint64_t index = 0; index < count; ++index) {
    entries.push_back(read<Entry>(table, index * sizeof(Entry), what));
  }
  return entries;
}

std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace

ElfFile::ElfFile(Bytes bytes) : bytes_(bytes) {
  if (bytes.substr(0, SELFMAG) != ELFMAG) {
    throw BadInput("not an ELF file");
  }
  if (read<unsigned char>(bytes, EI_CLASS, "the ELF header") != ELFCLASS64) {
    throw BadInput("not a 64-bit ELF file");
  }
  header_ = read<Elf64_Ehdr>(bytes, 0, "the ELF header");
  if (header_.e_ident[EI_DATA] != kOwnByteOrder) {
    throw BadInput("an ELF file of the other byte order");
  }
  segments_ = read_table<Elf64_Phdr>(bytes, header_.e_phoff, header_.e_phnum, "the segment table");
  sections_ = read_table<Elf64_Shdr>(bytes, header_.e_shoff, header_.e_shnum, "the section table");
}

Bytes ElfFile::content(const Elf64_Phdr& segment) const {
  return slice(bytes_, segment.p_offset, segment.p_filesz, "a segment");
}

Bytes ElfFile::bytes_at_address(std::uint64_t address, std::uint64_t size) const {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
      return slice(content(segment), address - segment.p_vaddr, size, "a dynamic table");
    }
  }
  throw BadInput("damaged: a dynamic table is outside every segment");
}

std::optional<Bytes> ElfFile::note(std::string_view owner) const {
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_NOTE) {
      continue;
    }
    const Bytes notes = content(segment);
    const std::uint64_t step = segment.p_align == 8 ? 8 : 4;
    for (std::uint64_t offset = 0; offset + sizeof(Elf64_Nhdr) <= notes.size();) {
      const auto header = read<Elf64_Nhdr>(notes, offset, "a note");
      const Bytes name = slice(notes, offset + sizeof header, header.n_namesz, "a note");
      const std::uint64_t start = round_up(offset + sizeof header + header.n_namesz, step);
      if (name.substr(0, name.find('\0')) == owner) {
        return slice(notes, start, header.n_descsz, "a note");
      }
      offset = round_up(start + header.n_descsz, step);
    }
  }
  return std::nullopt;
}

DynamicSection ElfFile::dynamic_section() const {
  std::vector<Elf64_Dyn> entries;
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) {
      entries = read_table<Elf64_Dyn>(content(segment), 0, segment.p_filesz / sizeof(Elf64_Dyn),
                                      "the dynamic section");
      break;
    }
  }
  const auto values = [&entries](Elf64_Sxword tag) {
    std::vector<std::uint64_t> found;
    for (auto entry = entries.begin(); entry != entries.end() && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) {
        found.push_back(entry->d_un.d_val);
      }
    }
    return found;
  };

  DynamicSection dynamic;
  const auto address = values(DT_STRTAB);
  const auto size = values(DT_STRSZ);
  if (address.empty() || size.empty()) {
    return dynamic;
  }
  const Bytes strings = bytes_at_address(address.front(), size.front());
  for (const auto offset : values(DT_NEEDED)) {
    dynamic.needed.push_back(string_at(strings, offset));
  }
  for (const auto offset : values(DT_SONAME)) {
    dynamic.soname = string_at(strings, offset);
  }
  for (const auto tag : {DT_RPATH, DT_RUNPATH}) {
    for (const auto offset : values(tag)) {
      dynamic.search_path = string_at(strings, offset);
    }
  }
  return dynamic;
}

Bytes ElfFile::section(std::string_view name) const {
  if (header_.e_shstrndx == SHN_UNDEF || header_.e_shstrndx >= sections_.size()) {
    return {};
  }
  const auto& name_table = sections_[header_.e_shstrndx];
  const Bytes names = slice(bytes_, name_table.sh_offset, name_table.sh_size, "the section names");
  for (const auto& section : sections_) {
    if (section.sh_type != SHT_NOBITS && string_at(names, section.sh_name) == name) {
      return slice(bytes_, section.sh_offset, section.sh_size, "a section");
    }
  }
  return {};
}

}  // namespace torchext
