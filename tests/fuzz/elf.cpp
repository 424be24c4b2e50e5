// Everything that reads an ELF file, an archive or a fingerprint.
#include <cstddef>
#include <cstdint>

#include "binary/dynamic_symbols.h"
#include "binary/fingerprint.h"
#include "binary/static_symbols.h"
#include "binary/symbol.h"

namespace torchext {
namespace {

void read_symbols(const ElfFile& elf) {
  const DynamicSymbols symbols(elf);
  for (const Import& symbol : symbols.imports()) {
    symbols.exports(HashedName(symbol.name), symbol.version);
    readable(symbol.name);
    owner_of(symbol.name);
  }
  symbols.for_each_export([&symbols](std::string_view name) { symbols.exports(HashedName(name)); });
}

void read_notes(const ElfFile& elf) {
  namespace_note(elf);
  read_fingerprint(elf);
}

void read_sections(const ElfFile& elf) {
  elf.machine();
  elf.dynamic_section();
  for_each_static_symbol(elf, [](const StaticSymbol& symbol) { scope_of(symbol.name); });
}

}  // namespace
}  // namespace torchext

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace torchext;
  for (const auto reader : {read_symbols, read_notes, read_sections}) {
    try {
      for (const auto& object : object_files({reinterpret_cast<const char*>(data), size})) {
        reader(ElfFile(object.content));
      }
    } catch (const BadInput&) {
      continue;
    }
  }
  return 0;
}
