#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/link_inputs.h"
#include "linker/library.h"

namespace torchext {

// The symbol that comes nearest to a missing one.
struct Twin {
  // Nearest first.
  enum class Kind { kSame, kOtherAbi, kOtherLinkage, kOtherSignature };

  Kind kind;
  std::string name;
  std::string place;  // the file that defines it
};

// One result for each of `missing`, from what the libraries export and the inputs define.
std::vector<std::optional<Twin>> find_twins(const std::vector<std::string_view>& missing,
                                            const std::vector<const Library*>& libraries,
                                            const LinkInputs* inputs);

}  // namespace torchext
