// Op registrations that are there twice, or that the linker dropped.

#include "base/files.h"
#include "binary/symbol.h"
#include "diagnose/advice.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

// Every TORCH_LIBRARY macro defines a static object with such a name; else this gives nothing.
std::string registration_of(const StaticSymbol& symbol) {
  if (!symbol.is_defined || !symbol.name.contains("TORCH_LIBRARY_") ||
      !symbol.name.contains("_static_init_")) {
    return "";
  }
  std::string_view name = symbol.name.substr(symbol.name.find("TORCH_LIBRARY_"));
  // The mangled length prefix says where the identifier ends; an E or LTO's suffix may follow.
  auto start = before(symbol.name, "TORCH_LIBRARY_");
  const std::size_t stable = start.ends_with("STABLE_") ? 7 : 0;
  start.remove_suffix(stable);
  const auto length = release_of(start.substr(start.find_last_not_of("0123456789") + 1)).first;
  return std::string(length > stable ? name.substr(0, length - stable) : "");
}

// Returns false if the library is stripped.
bool add_registrations(const Library& library, std::multiset<std::string>& registrations) {
  return for_each_static_symbol(library.elf, [&](const StaticSymbol& symbol) {
    if (auto name = registration_of(symbol); !name.empty()) {
      registrations.insert(std::move(name));
    }
  });
}

void check_duplicates(const Subject& subject, Findings& findings) {
  std::map<std::string, const Library*> owners;
  for (const Library* library : subject.load.added) {
    for (const auto& name :
         op_namespaces(*library, library == &subject.library ? subject.inputs : nullptr)) {
      const auto [first, is_new] = owners.emplace(name, library);
      if (!is_new) {
        findings.push_back(
            {Code::kOpsDuplicate,
             first->second == library
                 ? concat({who(subject, library), " holds TORCH_LIBRARY(", name, ") twice."})
                 : concat({"both ", who(subject, first->second), " and ", who(subject, library),
                           " hold TORCH_LIBRARY(", name, ")."}),
             "Keep one, and make the others TORCH_LIBRARY_FRAGMENT."});
      }
    }
  }
}

void check_dropped(const Subject& subject, Findings& findings) {
  std::multiset<std::string> kept;
  for (const Library* library : subject.load.added) {
    if (!add_registrations(library == &subject.library ? subject.inputs->with_symbols() : *library,
                           kept) &&
        uses_torch(*library)) {
      return;
    }
  }
  subject.inputs->for_each_symbol(
      [&](const LinkInputs::Object& object, const StaticSymbol& symbol) {
        if (const auto name = object.is_in_archive ? registration_of(symbol) : "";
            !name.empty() && !kept.contains(name)) {
          findings.push_back(
              {Code::kOpsMissing,
               "the linker dropped a static library's op registrations, since no symbol refers to "
               "them.",
               "Keep all of it: " +
                   advice("make it with torch_add_library, or link it as "
                          "$<LINK_LIBRARY:WHOLE_ARCHIVE,name>",
                          "put it between -Wl,--whole-archive and -Wl,--no-whole-archive in "
                          "extra_link_args",
                          "put it between -Wl,--whole-archive and -Wl,--no-whole-archive in "
                          "extra_ldflags") +
                   ".",
               {concat({object.name, " holds ", replace_all(name, "_static_init_", " for ")})}});
        }
      });
}

}  // namespace

std::multiset<std::string> op_namespaces(const Library& library, const LinkInputs* inputs) {
  const auto note = namespace_note(library.elf);
  if (note && inputs == nullptr) {
    const auto names = split(*note, " ");
    return {names.begin(), names.end()};
  }
  std::multiset<std::string> registrations;
  add_registrations(inputs != nullptr ? inputs->with_symbols() : library, registrations);
  constexpr std::string_view kDefinition = "TORCH_LIBRARY_static_init_";
  std::multiset<std::string> namespaces;
  for (const auto& name : registrations) {
    if (name.starts_with(kDefinition)) {
      namespaces.insert(name.substr(kDefinition.size()));
    }
  }
  return namespaces;
}

void check_registrations(const Subject& subject, Findings& findings) {
  check_duplicates(subject, findings);
  if (subject.inputs != nullptr) {
    check_dropped(subject, findings);
  }
}

}  // namespace torchext
