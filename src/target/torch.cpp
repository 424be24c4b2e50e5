#include "target/torch.h"

#include <regex.h>

#include <algorithm>
#include <array>

#include "symbol/symbol.h"
#include "system/files.h"
#include "text/release.h"
#include "text/text.h"

namespace torchext {
namespace {

constexpr std::array<const char*, 9> kLibraries{
    "libc10.so",         "libc10_cuda.so",   "libc10_hip.so",           "libtorch.so",
    "libtorch_cpu.so",   "libtorch_cuda.so", "libtorch_cuda_linalg.so", "libtorch_hip.so",
    "libtorch_python.so"};

// The first group of an extended regular expression; empty if it does not match.
std::string first_group(const std::string& text, const char* pattern) {
  regex_t expression;
  regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE);
  std::array<regmatch_t, 2> groups{};
  const bool found = regexec(&expression, text.c_str(), groups.size(), groups.data(), 0) == 0;
  regfree(&expression);
  return found ? text.substr(groups[1].rm_so, groups[1].rm_eo - groups[1].rm_so) : "";
}

// Returns the root and the folder of the libraries.
std::pair<std::string, std::string> locate(const std::string& folder) {
  auto roots = matching_paths(folder, "lib/python3*/site-packages/torch");
  std::reverse(roots.begin(), roots.end());  // conda links python3.1 to python3.12
  roots.insert(roots.end(), {folder, folder + "/torch", folder + "/libtorch"});
  if (starts_with(name_of(folder), "lib")) {
    roots.push_back(folder_of(folder));
  }
  for (const auto& root : roots) {
    const auto found = matching_paths(root, "{lib,lib64,lib/*-linux-*}/libc10.so");
    if (!found.empty()) {
      return {root, folder_of(found.front())};
    }
  }
  throw BadInput(folder + ": there is no torch here (no lib/libc10.so)");
}

std::string read_version(const Torch& torch) {
  std::string version = first_group(read_text(torch.root + "/version.py"),
                                    "__version__ *= *['\"]([0-9][0-9A-Za-z.+_-]*)");
  if (version.empty()) {
    version = first_group(read_text(torch.root + "/build-version"), "^([0-9][0-9A-Za-z.+_-]*)");
  }
  for (const char* name :
       {"torch/headeronly/version.h", "torch/csrc/api/include/torch/version.h"}) {
    if (version.empty()) {
      version = first_group(replace_all(read_text(torch.header(name)), "\\\n", ""),
                            "#define TORCH_VERSION +\"([0-9.]+)");
    }
  }
  if (version.empty()) {
    throw BadInput(torch.root + ": this torch has no version.py, build-version or version.h");
  }
  return version;
}

std::string read_cuda_version(const Torch& torch) {
  std::string version =
      first_group(read_text(torch.root + "/version.py"), "^cuda[^=]*= *['\"]([0-9]+\\.[0-9]+)");
  if (const Library* library = torch.library("libc10_cuda.so"); library && version.empty()) {
    for (const auto name : library->dynamic.needed) {
      if (cuda_major_of(name) != 0) {
        version = std::to_string(cuda_major_of(name));
      }
    }
  }
  return version;
}

}  // namespace

const Library* Torch::library(std::string_view name) const {
  for (const Library* candidate : libraries) {
    if (name_of(candidate->path) == name) {
      return candidate;
    }
  }
  return nullptr;
}

std::string Torch::header(const std::string& name) const {
  // conda keeps the headers in the prefix, where the libraries' links lead.
  for (const auto& prefix : {root, folder_of(folder_of(real_path(lib_dir + "/libc10.so")))}) {
    if (std::string path = concat({prefix, "/include/", name}); is_file(path)) {
      return path;
    }
  }
  return "";
}

bool Torch::is_release() const {
  return !first_group(version,
                      "^([0-9]+)\\.[0-9]+\\.[0-9]+(\\.post[0-9]+)?"
                      "(\\+(cpu|cu[0-9]+|rocm[0-9]|xpu)[a-z0-9.]*)?$")
              .empty();
}

std::string Torch::description() const { return concat({"torch ", version, " (", root, ")"}); }

Torch read_torch(const std::string& folder) {
  Torch torch;
  std::tie(torch.root, torch.lib_dir) = locate(absolute_path(folder));
  for (const char* name : kLibraries) {
    if (const std::string path = torch.lib_dir + "/" + name; is_file(path)) {
      torch.libraries.push_back(&open_library(path));
    }
  }
  torch.version = read_version(torch);
  torch.cuda = read_cuda_version(torch);
  // Old wheels also export a copy of the standard library's functions, in both ABIs.
  torch.cxx11_abi = false;
  open_library(torch.lib_dir + "/libc10.so")
      .symbols.for_each_export([&torch](std::string_view name) {
        torch.cxx11_abi |= starts_with(name, "_ZN3c10") && shows_new_string_abi(name);
      });
  return torch;
}

bool is_torch_library(std::string_view name) {
  return std::find(kLibraries.begin(), kLibraries.end(), name) != kLibraries.end();
}

unsigned cuda_major_of(std::string_view library_name) {
  // The others, such as cuDNN and cuFFT, count their versions apart from CUDA's.
  const auto stem = library_name.substr(0, library_name.find_first_of(".-"));
  for (const char* name : {"libcudart", "libcublas", "libcublasLt", "libnvrtc", "libnvJitLink"}) {
    if (stem == name) {
      return release_of(after_last(library_name, ".so.")).first;
    }
  }
  return 0;
}

}  // namespace torchext
