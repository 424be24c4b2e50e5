#include "compile/lean/prune.h"

#include <cstddef>
#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  torchext::lean::prune("# 1 \"/include/torch/a.h\" 3\n" + std::string(data, data + size),
                        {"/include/torch"}, torchext::lean::Compiler::kClang);
  return 0;
}
