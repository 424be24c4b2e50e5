#include <cstddef>
#include <cstdint>

#include "binary/fatbin.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace torchext;
  try {
    for (const auto& architectures :
         read_fat_binaries({reinterpret_cast<const char*>(data), size})) {
      names(architectures);
      runs_on(architectures, 90);
    }
  } catch (const BadInput&) {
    return 0;
  }
  return 0;
}
