#pragma once

#include <string>
#include <vector>

#include "environment/loader/library.h"

namespace torchext {

// A torch install, read from its files.
struct Torch {
  std::string root;  // the Python package, else the prefix
  std::string lib_dir;
  std::string version;  // in full: "2.11.0+cu130"
  std::string cuda;     // "13.0"; empty for a CPU torch
  bool cxx11_abi = true;
  std::vector<const Library*> libraries;  // libc10* and libtorch*

  const Library* library(std::string_view name) const;
  // The path of a header such as "torch/version.h"; empty if there is none.
  std::string header(const std::string& name) const;
  // "torch 2.11.0 (<its folder>)"
  std::string description() const;
};

// The torch in or around a package folder, environment or libtorch folder. Throws BadInput.
Torch read_torch(const std::string& folder);

// Whether a library's name, such as libc10_cuda.so, is one of torch's own.
bool is_torch_library(std::string_view name);

// The CUDA major version in a name such as libcudart.so.12 or libcublas-1a2b.so.12.4; else 0.
unsigned cuda_major_of(std::string_view library_name);

}  // namespace torchext
