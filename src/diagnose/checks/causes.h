// Why a symbol, library or version is missing. doctor, the link audit and explain share these.
#pragma once

#include "diagnose/checks/near_match.h"
#include "diagnose/finding.h"
#include "environment/torch.h"

namespace torchext {

// What is known about the place where something is missing.
struct Circumstances {
  const Torch* torch = nullptr;  // nothing if the install is not known
  std::string wanted_by = "it";
  std::string rebuild = "Rebuild it in this environment (torchext install <its package>)";
  // It was compiled against this very torch, so a difference in version is ruled out.
  bool built_for_this_torch = false;
};

Finding cause_of_missing_symbol(std::string_view name, const std::optional<NearMatch>& near,
                                const Circumstances& known);

Finding cause_of_missing_library(std::string_view name, const Circumstances& known);

// `version` is such as GLIBCXX_3.4.32, and `provider` is the file that lacks it.
Finding cause_of_missing_version(std::string_view version, std::string_view provider,
                                 const Circumstances& known);

// "torch 2.11.0 (<its folder>)", or "the torch that loads it".
std::string torch_in(const Circumstances& known);

// libgomp, libomp or libiomp5, under any of the names that wheels give them.
bool is_openmp_runtime(std::string_view name);

// NVIDIA's driver, which a machine without a GPU does not have.
bool is_driver_library(std::string_view name);

}  // namespace torchext
