#include "binary/fatbin.h"

namespace torchext {
namespace {

struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t content_size;
};

// NVIDIA does not document this layout; the tests compare what it yields with cuobjdump.
struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t content_size;
  std::uint32_t unused_before[3];
  std::uint32_t capability;
  std::uint32_t unused_after[2];
  std::uint64_t flags;
};

constexpr std::uint32_t kMagic = 0xBA55ED50;
constexpr std::uint16_t kPtx = 1;
constexpr std::uint16_t kMachineCode = 2;
constexpr std::uint64_t kExactFlag = 1U << 20U;
constexpr std::uint64_t kFamilyFlag = 1U << 21U;

Architecture architecture_of(const EntryHeader& entry) {
  Architecture code{entry.kind == kPtx, entry.capability};
  if ((entry.flags & kExactFlag) != 0) {
    code.variant = Architecture::Variant::kExact;
  } else if ((entry.flags & kFamilyFlag) != 0) {
    code.variant = Architecture::Variant::kFamily;
  }
  return code;
}

// Removes a header and its content from the front of `rest`, and returns the content.
template <typename Header>
Bytes take_content(Bytes& rest, const Header& header) {
  if (header.header_size < sizeof header) {
    throw BadInput("damaged: a fat binary's header is too short");
  }
  const Bytes content = slice(rest, header.header_size, header.content_size, "a fat binary");
  rest.remove_prefix(header.header_size + content.size());
  return content;
}

Architectures read_entries(Bytes entries) {
  Architectures architectures;
  while (!entries.empty()) {
    const auto entry = read<EntryHeader>(entries, 0, "a fat binary's entry");
    take_content(entries, entry);
    if (entry.kind == kPtx || entry.kind == kMachineCode) {
      architectures.insert(architecture_of(entry));
    }
  }
  return architectures;
}

}  // namespace

std::vector<Architectures> read_fat_binaries(Bytes section) {
  std::vector<Architectures> all;
  // The linker pads between them with zeros.
  for (auto start = section.find_first_not_of('\0'); start != Bytes::npos;
       start = section.find_first_not_of('\0')) {
    section.remove_prefix(start);
    const auto container = read<ContainerHeader>(section, 0, "a fat binary");
    if (container.magic != kMagic) {
      throw BadInput("damaged: a fat binary has the wrong magic number");
    }
    all.push_back(read_entries(take_content(section, container)));
  }
  return all;
}

}  // namespace torchext
