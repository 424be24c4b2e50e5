#include "environment/torch.h"

#include <algorithm>
#include <array>

#include "base/files.h"
#include "base/release.h"
#include "base/text.h"
#include "binary/symbol.h"
#include "shared/install.h"

namespace torchext {
namespace {

constexpr std::array<const char*, 9> kLibraries{
    "libc10.so",         "libc10_cuda.so",   "libc10_hip.so",           "libtorch.so",
    "libtorch_cpu.so",   "libtorch_cuda.so", "libtorch_cuda_linalg.so", "libtorch_hip.so",
    "libtorch_python.so"};

// Returns the root and the folder of the libraries.
std::pair<std::string, std::string> locate(const std::string& folder) {
  auto roots = matching_paths(folder, "lib/python3*/site-packages/torch");
  std::reverse(roots.begin(), roots.end());  // conda links python3.1 to python3.12
  roots.insert(roots.end(), {folder, folder + "/torch", folder + "/libtorch"});
  if (name_of(folder).starts_with("lib")) {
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

// conda keeps the headers in the prefix, where the libraries' links lead.
std::string header_prefix(const Torch& torch, const std::string& header) {
  return is_file(concat({torch.root, "/include/", header}))
             ? torch.root
             : folder_of(folder_of(real_path(torch.lib_dir + "/libc10.so")));
}

void read_versions(Torch& torch) {
  const auto stated = shared::read_install(
      torch.root, header_prefix(torch, "torch/csrc/api/include/torch/version.h"));
  torch.version = stated.version;
  torch.cuda = stated.cuda;
  if (torch.version.empty()) {
    throw BadInput(torch.root + ": this torch has no version.py, build-version or version.h");
  }
  if (const Library* library = torch.library("libc10_cuda.so"); library && torch.cuda.empty()) {
    for (const auto name : library->dynamic.needed) {
      torch.cuda = cuda_major_of(name) != 0 ? std::to_string(cuda_major_of(name)) : torch.cuda;
    }
  }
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
  const std::string path = concat({header_prefix(*this, name), "/include/", name});
  return is_file(path) ? path : "";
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
  read_versions(torch);
  // Old wheels also export a copy of the standard library's functions, in both ABIs.
  torch.cxx11_abi = false;
  open_library(torch.lib_dir + "/libc10.so")
      .symbols.for_each_export([&torch](std::string_view name) {
        torch.cxx11_abi |= name.starts_with("_ZN3c10") && shows_new_string_abi(name);
      });
  return torch;
}

bool is_torch_library(std::string_view name) { return std::ranges::contains(kLibraries, name); }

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
