#include <iomanip>
#include <iostream>

#include "cli/binary.h"
#include "cli/commands.h"
#include "cli/text.h"

namespace torchext {
namespace {

using nlohmann::json;

json contents(const Binary& binary) {
  Architectures all;
  for (const auto* section : {&binary.device_code, &binary.relocatable_device_code}) {
    for (const auto& architectures : *section) {
      all.insert(architectures.begin(), architectures.end());
    }
  }
  return {{"machine", binary.machine},
          {"soname", binary.soname},
          {"needed", binary.needed},
          {"search_path", binary.search_path},
          {"architectures", names(all)}};
}

// One line for any value, so that fields of later formats show too.
std::string describe(const json& value) {
  if (value.is_string() ? value.get<std::string>().empty() : value.empty()) {
    return "none";
  }
  if (value.is_primitive()) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  }
  std::string text;
  for (const auto& item : value.items()) {
    const bool nested = item.value().is_object() || (value.is_array() && item.value().is_array());
    const std::string part = nested ? "(" + describe(item.value()) + ")" : describe(item.value());
    if (value.is_object()) {
      text += (text.empty() ? "" : ", ") + item.key() + " " + part;
    } else {
      text += (text.empty() ? "" : " ") + part;
    }
  }
  return text;
}

void print_block(const char* title, const json& fields) {
  std::cout << title << '\n';
  for (const auto& field : fields.items()) {
    std::cout << "  " << std::left << std::setw(14) << printable(field.key()) << ' '
              << printable(describe(field.value())) << '\n';
  }
}

}  // namespace

int inspect(const std::string& path, bool as_json) {
  const Binary binary = read_binary(path);
  if (as_json) {
    const json report = {
        {"file", path}, {"fingerprint", binary.fingerprint}, {"binary", contents(binary)}};
    std::cout << report.dump(2, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace) << '\n';
    return kFine;
  }
  if (binary.fingerprint.is_null()) {
    std::cout << "No fingerprint: this was not built with TorchExtension.\n";
  } else {
    print_block("Fingerprint", binary.fingerprint);
  }
  print_block("Binary", contents(binary));
  return kFine;
}

}  // namespace torchext
