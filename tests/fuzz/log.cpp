#include <cstddef>
#include <cstdint>

#include "diagnose/explain/explanation.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  torchext::LogReader log;
  log.feed(text.substr(0, size / 3));
  log.feed(text.substr(size / 3));
  log.finish();
  torchext::explanation_of(log, nullptr);
  return 0;
}
