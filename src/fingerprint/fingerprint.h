// The notes that a build embeds. Their format is in docs/fingerprint.md.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "elf/elf_file.h"

namespace torchext {

// What the checks need of it. A requirement that is empty or absent always holds.
struct Fingerprint {
  // Such as "format 2". If there is one, the other fields are empty.
  std::string unknown_part;
  std::string name, kind;
  bool may_be_ops = false;
  std::string torch_min, torch_below, torch_exact;
  std::string patch_version, patch_symbol;  // it needs that very version if it imports the symbol
  std::optional<bool> cxx11_abi;
  unsigned cuda_major = 0;
  std::string python_abi, python_min;
  std::vector<std::vector<std::string>> architecture_subsets;

  bool is_stable_abi() const { return !torch_min.empty() && torch_below.empty(); }
};

// These throw BadInput on damage. Without a fingerprint they give null, and nothing.
nlohmann::json fingerprint_json(const ElfFile& elf);
std::optional<Fingerprint> read_fingerprint(const ElfFile& elf);

// What this release cannot read of it, and so cannot take as met; empty if there is nothing.
std::string unknown_part_of(const nlohmann::json& fingerprint);

// The room in which the link audit lists the library's TORCH_LIBRARY namespaces.
std::optional<Bytes> namespace_note(const ElfFile& elf);

}  // namespace torchext
