#include "environment/gpus.h"

#include "base/bytes.h"
#include "base/child.h"
#include "base/release.h"
#include "base/text.h"

namespace torchext {

Gpus parse_gpus(std::string_view text) {
  Gpus gpus;
  const std::string list = replace_all(lower_case(text), "sm_", "");
  for (auto word : split(list, ",; \r\n")) {
    word.remove_suffix(word.ends_with("a") || word.ends_with("f") ? 1 : 0);
    const auto [first, second] = release_of(word);
    const std::uint32_t gpu = word.contains(".") ? first * 10 + second : first;
    if (gpu < 30 || gpu > 999 ||
        (word != std::to_string(gpu) && word != to_string({gpu / 10, gpu % 10}))) {
      gpus.clear();
      break;
    }
    if (!std::ranges::contains(gpus, gpu)) {
      gpus.push_back(gpu);
    }
  }
  if (gpus.empty()) {
    throw BadInput(concat({"\"", text, "\" is not a compute capability such as 9.0"}));
  }
  return gpus;
}

const Gpus& local_gpus() {
  static const Gpus gpus = [] {
    const auto child =
        run_child({"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"});
    const bool has_answer = child.status == 0 && !child.output.empty() &&
                            child.output.find_first_not_of("0123456789.\n") == std::string::npos;
    return has_answer ? parse_gpus(child.output) : Gpus();
  }();
  return gpus;
}

}  // namespace torchext
