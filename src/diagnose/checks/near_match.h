#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/checks/link_inputs.h"
#include "environment/loader/library.h"

namespace torchext {

// The symbol that comes nearest to a missing one.
struct NearMatch {
  // Nearest first.
  enum class Kind { kSame, kOtherAbi, kOtherLinkage, kOtherSignature };

  Kind kind;
  std::string name;
  std::string place;  // the file that defines it
};

// One result for each of `missing`, from what the libraries export and the inputs define.
std::vector<std::optional<NearMatch>> find_near_matches(
    const std::vector<std::string_view>& missing, const std::vector<const Library*>& libraries,
    const LinkInputs* inputs);

}  // namespace torchext
