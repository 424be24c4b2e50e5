#include "binary/fingerprint.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "shared/notes.h"
#include "shared/requirements.h"

namespace torchext {
namespace {

using nlohmann::json;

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

// The entries of `requires`, under keys such as "torch.min".
json::object_t requirements_of(const json& fingerprint) {
  json::object_t flat;
  for (const auto& [key, value] : field(fingerprint, "requires").items()) {
    for (auto inner = value.begin(); value.is_object() && inner != value.end(); ++inner) {
      flat[key + "." + inner.key()] = *inner;
    }
    if (!value.is_object() || value.empty()) {
      flat[key] = value;
    }
  }
  return flat;
}

}  // namespace

std::string unknown_part_of(const json& fingerprint) {
  if (const json& format = field(fingerprint, "format"); !format.is_null() && format != 1) {
    return "format " + format.dump(-1, ' ', /*ensure_ascii=*/true);
  }
  for (const auto& entry : requirements_of(fingerprint)) {
    if (entry.first.contains(" ") ||
        !std::string_view(" " TORCHEXT_REQUIREMENTS " ").contains(" " + entry.first + " ")) {
      return "the requirement " + entry.first;
    }
  }
  return "";
}

json fingerprint_json(const ElfFile& elf) {
  const auto note = elf.note(shared::kFingerprintNote);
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
  try {
    take(all, "name", fingerprint.name);
    take(all, "kind", fingerprint.kind);
    take(all, "may_be_ops", fingerprint.may_be_ops);
    take(field(all, "cuda"), "subsets", fingerprint.architecture_subsets);
    for (const auto& [key, value] : requirements_of(all)) {
      const bool is_text = !value.is_boolean() && !value.is_number();
      fingerprint.needs += " " + key + "=" + (is_text ? value.get<std::string>() : value.dump());
    }
  } catch (const json::type_error&) {
    throw BadInput("damaged: a field of its fingerprint has the wrong type");
  }
  if (shared::need(fingerprint.needs, "torch.below").empty()) {
    fingerprint.stable_abi = shared::need(fingerprint.needs, "torch.min");
  }
  return fingerprint;
}

std::optional<Bytes> namespace_note(const ElfFile& elf) { return elf.note(shared::kNamespaceNote); }

}  // namespace torchext
