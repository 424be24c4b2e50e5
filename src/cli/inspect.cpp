#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/mapped_file.h"
#include "binary/fingerprint.h"
#include "cli/command.h"
#include "diagnose/checks/kernels.h"

namespace torchext {
namespace {

using nlohmann::json;

json describe_file(const std::string& path) {
  try {
    const MappedFile file(path);
    const ElfFile elf(file.bytes());
    const DynamicSection dynamic = elf.dynamic_section();
    const json binary = {{"machine", elf.machine()},
                         {"soname", dynamic.soname},
                         {"needed", dynamic.needed},
                         {"search_path", dynamic.search_path},
                         {"architectures", names(DeviceCode(elf).all())}};
    const json fingerprint = fingerprint_json(elf);
    const std::string unknown = unknown_part_of(fingerprint);
    return {{"file", path},
            {"fingerprint", fingerprint},
            {"unknown", unknown.empty() ? json() : json(unknown)},
            {"binary", binary}};
  } catch (const BadInput& error) {
    throw BadInput(path + ": " + error.what());
  }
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

int inspect(const Arguments& arguments) {
  const json report = describe_file(arguments.operands.front());
  if (arguments.has("json")) {
    std::cout << report.dump(2, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace) << '\n';
    return kFine;
  }
  if (report["fingerprint"].is_null()) {
    std::cout << "No fingerprint: this was not built with TorchExtension.\n";
  } else {
    print_block("Fingerprint", report["fingerprint"]);
  }
  if (!report["unknown"].is_null()) {
    std::cout << "[fingerprint-format]: this release does not know "
              << printable(describe(report["unknown"])) << ".\n";
  }
  print_block("Binary", report["binary"]);
  return kFine;
}

}  // namespace

const Command kInspect{"inspect FILE [--json]",
                       "Print a library's fingerprint, and what the binary holds.",
                       "torchext inspect build/libmyops.so",
                       {"one file", 1, 1},
                       {kJsonFlag},
                       inspect};

}  // namespace torchext
