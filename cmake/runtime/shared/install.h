// The torch and the Python that a library meets, and how torch's files are read for that.
#pragma once

#include <cstdio>

#include "patterns.h"

namespace {
namespace shared {

// What cannot be told is empty, or -1.
struct Install {
  std::string folder, version, cuda;
  bool has_full_version = false;  // version.h lacks the tag of a nightly
  bool has_no_cuda = false;
  int cxx11_abi = -1;
  std::string python_version, python_abi;
  std::string python_description;  // for messages
};

inline std::string start_of_file(const std::string& path) {
  std::string text(8192, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  text.resize(file == nullptr ? 0 : std::fread(&text[0], 1, text.size(), file));
  if (file != nullptr) {
    std::fclose(file);
  }
  return text;
}

// The versions that the torch in `folder` states. `prefix` holds its include folder.
inline Install read_install(const std::string& folder, const std::string& prefix) {
  Install torch;
  torch.folder = folder;
  const std::string module = start_of_file(folder + "/version.py");
  torch.has_no_cuda =
      !module.empty() && !search(module, TORCHEXT_VERSION_PY_CUDA_PATTERN, &torch.cuda);
  torch.has_full_version = search(module, TORCHEXT_VERSION_PY_PATTERN, &torch.version) ||
                           search(start_of_file(folder + "/build-version"),
                                  TORCHEXT_BUILD_VERSION_PATTERN, &torch.version);
  for (const char* place : {"/include/torch/headeronly", "/include/torch/csrc/api/include/torch"}) {
    if (torch.version.empty()) {
      search(start_of_file(prefix + place + "/version.h"),
             "#define TORCH_VERSION[ \\\r\n]+\"([0-9.]+)", &torch.version);
    }
  }
  return torch;
}

}  // namespace shared
}  // namespace
