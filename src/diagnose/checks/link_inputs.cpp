#include "diagnose/checks/link_inputs.h"

#include "base/files.h"
#include "base/text.h"

namespace torchext {

LinkInputs::LinkInputs(const std::vector<std::string>& paths, const Library& with_symbols)
    : with_symbols_(with_symbols) {
  for (const auto& path : paths) {
    try {
      for (const auto& [member, content] : object_files(files_.emplace_back(path).bytes())) {
        const std::string name = name_of(path) + (member.empty() ? "" : concat({"(", member, ")"}));
        if (const ElfFile elf(content); !elf.is_loadable()) {
          objects_.emplace_back(Object{name, !member.empty()}, elf);
        } else {
          shared_libraries_.push_back(path);
        }
      }
    } catch (const BadInput&) {
      continue;  // The linker has accepted it; these files only put names to findings.
    }
  }
}

void LinkInputs::for_each_symbol(const Visitor& visit) const {
  for (const auto& entry : objects_) {
    for_each_static_symbol(entry.second,
                           [&](const StaticSymbol& symbol) { visit(entry.first, symbol); });
  }
}

}  // namespace torchext
