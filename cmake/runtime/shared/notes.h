// The ELF notes that a build embeds. Their format is in docs/fingerprint.md.
#pragma once

#include <elf.h>

#include <cstring>

namespace {
namespace shared {

constexpr unsigned kFingerprintNote = 1, kNamespaceNote = 2;

// The offset and size of a note's content. The offset is 0 if there is no such note, and the
// content lies outside the segment if that is damaged.
struct Note {
  std::size_t offset, size;
};

// Searches the bytes of one PT_NOTE segment.
inline Note find_note(const char* segment, std::size_t size, std::size_t alignment, unsigned type) {
  const char owner[] = "TorchExtension";
  const std::size_t padding = alignment == 8 ? 7 : 3;
  for (std::size_t place = 0; place + sizeof(Elf64_Nhdr) + sizeof owner <= size;) {
    Elf64_Nhdr header;
    std::memcpy(&header, segment + place, sizeof header);
    const std::size_t content = (place + sizeof header + header.n_namesz + padding) & ~padding;
    if (content > size ||
        (header.n_type == type && header.n_namesz == sizeof owner &&
         std::memcmp(segment + place + sizeof header, owner, sizeof owner) == 0)) {
      return {content, header.n_descsz};
    }
    place = (content + header.n_descsz + padding) & ~padding;
  }
  return {0, 0};
}

}  // namespace shared
}  // namespace
