#include "binary/elf_file.h"

#include "shared/notes.h"

namespace torchext {
namespace {

constexpr unsigned char kOwnByteOrder =
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB;

constexpr std::size_t kMostDynamicEntries = 4096;

template <typename Entry>
std::vector<Entry> read_table(Bytes bytes, std::uint64_t offset, std::uint64_t count,
                              const char* what) {
  const Bytes table = slice(bytes, offset, count * sizeof(Entry), what);
  std::vector<Entry> entries;
  entries.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    entries.push_back(read<Entry>(table, index * sizeof(Entry), what));
  }
  return entries;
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
  for (const auto& segment : segments_) {
    const Bytes held =
        segment.p_type == PT_LOAD || segment.p_type == PT_DYNAMIC ? content(segment) : "";
    if (segment.p_type == PT_DYNAMIC && dynamic_entries_.empty()) {
      read_dynamic_entries(held);
    }
  }
}

void ElfFile::read_dynamic_entries(Bytes table) {
  for (; table.size() >= sizeof(Elf64_Dyn); table.remove_prefix(sizeof(Elf64_Dyn))) {
    const auto entry = read<Elf64_Dyn>(table, 0, "the dynamic section");
    if (entry.d_tag == DT_NULL) {
      return;
    }
    if (dynamic_entries_.size() == kMostDynamicEntries) {
      throw BadInput("its dynamic section has more than 4096 entries");
    }
    dynamic_entries_.push_back(entry);
  }
}

std::string ElfFile::machine() const {
  switch (header_.e_machine) {
    case EM_X86_64:
      return "x86_64";
    case EM_AARCH64:
      return "aarch64";
    case EM_PPC64:
      return "ppc64";
    default:
      return "ELF machine " + std::to_string(header_.e_machine);
  }
}

Bytes ElfFile::content(const Elf64_Phdr& segment) const {
  return slice(bytes_, segment.p_offset, segment.p_filesz, "a segment");
}

std::optional<std::uint64_t> ElfFile::dynamic_value(Elf64_Sxword tag) const {
  for (const auto& entry : dynamic_entries_) {
    if (entry.d_tag == tag) {
      return entry.d_un.d_val;
    }
  }
  return std::nullopt;
}

Bytes ElfFile::dynamic_table(Elf64_Sxword tag) const {
  const auto address = dynamic_value(tag);
  if (!address) {
    return {};
  }
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_LOAD && *address - segment.p_vaddr < segment.p_filesz) {
      return content(segment).substr(*address - segment.p_vaddr);
    }
  }
  throw BadInput("damaged: a dynamic table is outside every segment");
}

std::optional<Bytes> ElfFile::note(unsigned type) const {
  for (const auto& segment : segments_) {
    const Bytes notes = segment.p_type == PT_NOTE ? content(segment) : Bytes();
    const auto found = shared::find_note(notes.data(), notes.size(), segment.p_align, type);
    if (found.offset != 0) {
      return slice(notes, found.offset, found.size, "a note");
    }
  }
  return std::nullopt;
}

std::uint64_t ElfFile::thread_local_bytes() const {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_TLS) {
      return segment.p_memsz;
    }
  }
  return 0;
}

DynamicSection ElfFile::dynamic_section() const {
  DynamicSection dynamic;
  dynamic.has_runpath = dynamic_value(DT_RUNPATH).has_value();
  const Bytes strings = dynamic_table(DT_STRTAB);
  for (const auto& entry : dynamic_entries_) {
    if (entry.d_tag == DT_NEEDED) {
      dynamic.needed.push_back(string_at(strings, entry.d_un.d_val));
    } else if (entry.d_tag == DT_SONAME) {
      dynamic.soname = string_at(strings, entry.d_un.d_val);
    } else if (entry.d_tag == (dynamic.has_runpath ? DT_RUNPATH : DT_RPATH)) {
      dynamic.search_path = string_at(strings, entry.d_un.d_val);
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
