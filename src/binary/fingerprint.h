// The notes that a build embeds. Their format is in docs/fingerprint.md.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "binary/elf_file.h"

namespace torchext {

// What the checks need of a fingerprint.
struct Fingerprint {
  // Such as "format 2". If there is one, the other fields are empty.
  std::string unknown_part;
  std::string name, kind;
  bool may_be_ops = false;
  std::string needs;       // `requires`, in the form that shared::need reads
  std::string stable_abi;  // the oldest torch of a STABLE_ABI build; else empty
  std::vector<std::vector<std::string>> architecture_subsets;
};

// These throw BadInput on damage. Without a fingerprint they give null and nullopt.
nlohmann::json fingerprint_json(const ElfFile& elf);
std::optional<Fingerprint> read_fingerprint(const ElfFile& elf);

// What this release cannot read of it, and so cannot take as met; empty if there is nothing.
std::string unknown_part_of(const nlohmann::json& fingerprint);

// The room in which the link audit lists the library's TORCH_LIBRARY namespaces.
std::optional<Bytes> namespace_note(const ElfFile& elf);

}  // namespace torchext
