#pragma once

#include <optional>

#include "binary/architecture.h"
#include "diagnose/finding.h"
#include "environment/loader/library.h"

namespace torchext {

struct DeviceCode {
  explicit DeviceCode(const ElfFile& elf);
  Architectures all() const;

  std::vector<Architectures> linked;  // one for each source file
  // The inputs of a device link. The driver links their PTX if the result has no code for the GPU.
  std::vector<Architectures> relocatable;
};

// A finding if some of the library's kernels cannot run on `gpu`, those of torch_add_cuda_sources
// aside. `cuda` is torch's CUDA release.
std::optional<Finding> kernels_without_code(const Library& library, std::uint32_t gpu,
                                            Release cuda = {13, 2});

}  // namespace torchext
