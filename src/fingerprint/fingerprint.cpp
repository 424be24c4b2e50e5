#include "fingerprint/fingerprint.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>

namespace torchext {
namespace {

using nlohmann::json;

constexpr const char* kOwner = "TorchExtension";
constexpr std::size_t kLargestFingerprint = std::size_t{64} * 1024;
constexpr int kDeepestFingerprint = 16;

const json& field(const json& object, const char* name) {
  static const json kAbsent;
  return object.contains(name) ? object[name] : kAbsent;
}

template <typename Value>
void take(const json& object, const char* name, Value& value) {
  if (const json& found = field(object, name); !found.is_null()) {
    found.get_to(value);
  }
}

}  // namespace

std::string unknown_part_of(const json& fingerprint) {
  if (const json& format = field(fingerprint, "format"); !format.is_null() && format != 1) {
    return "format " + format.dump(-1, ' ', /*ensure_ascii=*/true);
  }
  const std::map<std::string, std::set<std::string>> known{{"torch", {"min", "below", "exact"}},
                                                           {"patch", {"version", "if_imports"}},
                                                           {"python", {"abi", "min"}},
                                                           {"cxx11_abi", {}},
                                                           {"cuda_major", {}},
                                                           {"openmp", {}}};
  for (const auto& [key, value] : field(fingerprint, "requires").items()) {
    const auto entry = known.find(key);
    if (entry == known.end()) {
      return "the requirement " + key;
    }
    for (auto inner = value.begin(); value.is_object() && inner != value.end(); ++inner) {
      if (entry->second.count(inner.key()) == 0) {
        return "the requirement " + key + "." + inner.key();
      }
    }
  }
  return "";
}

json fingerprint_json(const ElfFile& elf) {
  const auto note = elf.note(kOwner, 1);
  if (!note) {
    return nullptr;
  }
  if (note->size() > kLargestFingerprint) {
    throw BadInput("its fingerprint is larger than 64 KiB");
  }
  const auto limit_depth = [](int depth, auto /*event*/, auto& /*value*/) {
    if (depth > kDeepestFingerprint) {
      throw BadInput("its fingerprint is nested more than 16 deep");
    }
    return true;
  };
  auto fingerprint = json::parse(*note, limit_depth, /*allow_exceptions=*/false);
  if (!fingerprint.is_object()) {
    throw BadInput("damaged: its fingerprint is not a JSON object");
  }
  return fingerprint;
}

std::optional<Fingerprint> read_fingerprint(const ElfFile& elf) {
  const json all = fingerprint_json(elf);
  if (all.is_null()) {
    return std::nullopt;
  }
  Fingerprint fingerprint;
  fingerprint.unknown_part = unknown_part_of(all);
  if (!fingerprint.unknown_part.empty()) {
    return fingerprint;
  }
  const json& needs = field(all, "requires");
  try {
    take(all, "name", fingerprint.name);
    take(all, "kind", fingerprint.kind);
    take(all, "may_be_ops", fingerprint.may_be_ops);
    take(field(all, "cuda"), "subsets", fingerprint.architecture_subsets);
    take(field(needs, "torch"), "min", fingerprint.torch_min);
    take(field(needs, "torch"), "below", fingerprint.torch_below);
    take(field(needs, "torch"), "exact", fingerprint.torch_exact);
    take(field(needs, "patch"), "version", fingerprint.patch_version);
    take(field(needs, "patch"), "if_imports", fingerprint.patch_symbol);
    take(needs, "cuda_major", fingerprint.cuda_major);
    take(field(needs, "python"), "abi", fingerprint.python_abi);
    take(field(needs, "python"), "min", fingerprint.python_min);
    if (needs.contains("cxx11_abi")) {
      take(needs, "cxx11_abi", fingerprint.cxx11_abi.emplace());
    }
  } catch (const json::type_error&) {
    throw BadInput("damaged: a field of its fingerprint has the wrong type");
  }
  return fingerprint;
}

std::optional<Bytes> namespace_note(const ElfFile& elf) { return elf.note(kOwner, 2); }

}  // namespace torchext
