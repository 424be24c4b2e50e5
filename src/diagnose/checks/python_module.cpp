// What Python's import needs of a library: its file name, its PyInit_ function, and pybind11.

#include "base/files.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

void check_init_function(const Subject& subject, Findings& findings) {
  const std::string file = name_of(subject.library.path);
  const auto& fingerprint = subject.fingerprint;
  if (fingerprint && fingerprint->kind != "module") {
    return;
  }
  const std::string wanted =
      concat({"PyInit_", fingerprint ? fingerprint->name : before(file, ".")});
  if (subject.library.symbols.exports(HashedName(wanted))) {
    return;
  }
  std::string other;
  subject.library.symbols.for_each_export(
      [&other](std::string_view name) { other = name.starts_with("PyInit_") ? name : other; });
  // torch.ops.load_library does not mind a library's name.
  const bool may_be_op_library =
      file.starts_with("lib") || subject.library.symbols.names().contains("_ZN5torch7Library");
  if ((fingerprint && !fingerprint->may_be_ops) || (!other.empty() && !may_be_op_library)) {
    findings.push_back({Code::kPythonAbi,
                        concat({"Python would call ", wanted, ", but it defines ",
                                other.empty() ? "no PyInit_ function" : other, "."}),
                        other.empty()
                            ? "Add PYBIND11_MODULE(TORCH_EXTENSION_NAME, m), or drop PYTHON_MODULE."
                            : "Name the module TORCH_EXTENSION_NAME in the source, or name the "
                              "file after the module."});
  }
}

void check_file_tag(const Subject& subject, Findings& findings) {
  const std::string file = name_of(subject.library.path);
  const auto& python = subject.target.python;
  if (python && file.contains(".cpython-") && !file.contains(concat({".", python->abi, "-"})) &&
      !file.contains(concat({".", python->abi, "."}))) {
    findings.push_back(
        {Code::kPythonAbi,
         concat({"built for cpython-", split(after_last(file, ".cpython-"), "-.").at(0),
                 ", but this is ", python->abi, " (", python->executable, ")."}),
         rebuild(subject) + ", or use that Python.",
         {},
         Severity::kErrorIfNeeded});
  }
}

std::string_view pybind11_internals(const Library& library) {
  constexpr std::string_view kKey = "__pybind11_internals_v";
  constexpr std::size_t kMostSearched = std::size_t{64} << 20U;
  const Bytes constants = library.elf.section(".rodata").substr(0, kMostSearched);
  const void* key = constants.empty()
                        ? nullptr
                        : memmem(constants.data(), constants.size(), kKey.data(), kKey.size());
  return key == nullptr ? ""
                        : string_at(constants, static_cast<const char*>(key) - constants.data());
}

void check_pybind11(const Subject& subject, Findings& findings) {
  const auto& needed = subject.library.dynamic.needed;
  const Library* torch_python = subject.target.torch.library("libtorch_python.so");
  if (torch_python == nullptr || subject.inputs != nullptr || has_error(findings) ||
      !std::ranges::contains(needed, "libtorch_python.so")) {
    return;
  }
  const auto own = pybind11_internals(subject.library);
  const auto torchs = own.empty() ? own : pybind11_internals(*torch_python);
  if (!torchs.empty() && own != torchs) {
    findings.push_back({Code::kPybind11Abi,
                        "its pybind11 shares no types with torch's: tensors pass, but a class that "
                        "torch binds, such as a ProcessGroup, does not.",
                        rebuild(subject) + ", with torch's pybind11 headers.",
                        {concat({"it has ", own}), concat({"libtorch_python.so has ", torchs})},
                        Severity::kWarning});
  }
}

// The link refuses such a file too, but one can arrive later, or wait in the install folder.
void check_leftovers(const Subject& subject, Findings& findings) {
  const std::string folder = folder_of(subject.library.path);
  const std::string name = subject.fingerprint ? subject.fingerprint->name : "";
  if (subject.inputs != nullptr || name.empty() || name.contains("/")) {
    return;
  }
  const bool has_loader = is_file(concat({folder, "/", name, ".py"}));
  const std::string tag = subject.target.python ? subject.target.python->abi + "-" : "cpython-";
  for (const auto& path : matching_paths(folder, "*.so")) {
    const std::string rival = name_of(path);
    const bool is_tagged =
        rival == name + ".abi3.so" || rival.starts_with(concat({name, ".", tag}));
    if (path != subject.library.path &&
        (has_loader ? is_tagged || rival == name + ".so"
                    : is_tagged && name_of(subject.library.path) == name + ".so")) {
      findings.push_back(
          {Code::kStaleBinary,
           concat({"`import ", name, "` would load ", path, ", which is left from another build."}),
           "Delete it: rm " + shell_word(path)});
    }
  }
}

}  // namespace

void check_python_module(const Subject& subject, Findings& findings) {
  check_file_tag(subject, findings);
  check_init_function(subject, findings);
  check_pybind11(subject, findings);
  check_leftovers(subject, findings);
}

}  // namespace torchext
