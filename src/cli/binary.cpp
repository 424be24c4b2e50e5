#include "cli/binary.h"

#include "bytes/mapped_file.h"
#include "elf/elf_file.h"
#include "fatbin/fatbin.h"

namespace torchext {
namespace {

constexpr std::size_t kLargestFingerprint = std::size_t{64} * 1024;
constexpr int kDeepestFingerprint = 16;

nlohmann::json parse_fingerprint(Bytes note) {
  if (note.size() > kLargestFingerprint) {
    throw BadInput("its fingerprint is larger than 64 KiB");
  }
  const auto limit_depth = [](int depth, auto /*event*/, auto& /*value*/) {
    if (depth > kDeepestFingerprint) {
      throw BadInput("its fingerprint is nested more than 16 deep");
    }
    return true;
  };
  auto fingerprint = nlohmann::json::parse(note, limit_depth, /*allow_exceptions=*/false);
  if (!fingerprint.is_object()) {
    throw BadInput("damaged: its fingerprint is not a JSON object");
  }
  return fingerprint;
}

std::string machine_name(std::uint16_t machine) {
  switch (machine) {
    case EM_X86_64:
      return "x86_64";
    case EM_AARCH64:
      return "aarch64";
    case EM_PPC64:
      return "ppc64";
    default:
      return "ELF machine " + std::to_string(machine);
  }
}

}  // namespace

Binary read_binary(const std::string& path) {
  try {
    const MappedFile file(path);
    const ElfFile elf(file.bytes());
    const auto note = elf.note("TorchExtension");
    const DynamicSection dynamic = elf.dynamic_section();

    Binary binary;
    if (note) {
      binary.fingerprint = parse_fingerprint(*note);
    }
    binary.machine = machine_name(elf.machine());
    binary.soname = dynamic.soname;
    binary.needed.assign(dynamic.needed.begin(), dynamic.needed.end());
    binary.search_path = dynamic.search_path;
    binary.device_code = read_fat_binaries(elf.section(".nv_fatbin"));
    binary.relocatable_device_code = read_fat_binaries(elf.section("__nv_relfatbin"));
    return binary;
  } catch (const BadInput& error) {
    throw BadInput(path + ": " + error.what());
  }
}

}  // namespace torchext
