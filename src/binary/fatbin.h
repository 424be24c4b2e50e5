#pragma once

#include <vector>

#include "base/bytes.h"
#include "binary/architecture.h"

namespace torchext {

// The architectures of each fat binary in a section; nvcc makes one for each source file.
// Only headers are read, so compressed code needs no unpacking. Throws BadInput on damage.
std::vector<Architectures> read_fat_binaries(Bytes section);

}  // namespace torchext
