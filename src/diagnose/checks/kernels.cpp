#include "diagnose/checks/kernels.h"

#include <algorithm>

#include "binary/fatbin.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

// The architectures of the first source file whose kernels cannot run on `gpu`, or nothing.
const Architectures* code_that_cannot_run(const DeviceCode& device_code,
                                          const std::vector<std::vector<std::string>>& subsets,
                                          std::uint32_t gpu, Release cuda) {
  const auto runs = [=](const Architectures& code) {
    return code.empty() || runs_on(code, gpu, cuda);
  };
  const auto& inputs = device_code.relocatable;
  const bool driver_can_relink = !inputs.empty() && std::ranges::all_of(inputs, runs);
  for (const auto& code : device_code.linked) {
    // A device link's result has its inputs' machine code and none of their PTX.
    const auto is_linked_from = [&code](const Architectures& input) {
      return std::includes(input.begin(), input.end(), code.begin(), code.end());
    };
    if (!runs(code) && !std::ranges::contains(subsets, names(code)) &&
        !(driver_can_relink && std::ranges::any_of(inputs, is_linked_from))) {
      return &code;
    }
  }
  return nullptr;
}

}  // namespace

DeviceCode::DeviceCode(const ElfFile& elf)
    : linked(read_fat_binaries(elf.section(".nv_fatbin"))),
      relocatable(read_fat_binaries(elf.section("__nv_relfatbin"))) {}

Architectures DeviceCode::all() const {
  Architectures architectures;
  for (const auto* section : {&linked, &relocatable}) {
    for (const auto& code : *section) {
      architectures.insert(code.begin(), code.end());
    }
  }
  return architectures;
}

std::optional<Finding> kernels_without_code(const Library& library, std::uint32_t gpu,
                                            Release cuda) {
  const auto fingerprint = read_fingerprint(library.elf);
  const DeviceCode device_code(library.elf);
  const auto* code = code_that_cannot_run(
      device_code, fingerprint.value_or(Fingerprint()).architecture_subsets, gpu, cuda);
  if (code == nullptr) {
    return std::nullopt;
  }
  const std::string capability = to_string({gpu / 10, gpu % 10});
  const bool some_run = runs_on(device_code.all(), gpu, cuda);
  Finding finding{
      Code::kGpuArch,
      concat({some_run || fingerprint ? "some of its" : "its", " kernels are built for ",
              join(names(*code)), " only, but this GPU is ", capability, "."}),
      concat({"Rebuild it with TORCH_CUDA_ARCH_LIST=", capability, "."})};
  finding.file = library.path;
  if (!fingerprint) {
    // Without a fingerprint some kernels may be meant for other GPUs, so only warn if others run.
    finding.severity = some_run ? Severity::kWarning : Severity::kErrorIfNeeded;
  } else if (some_run) {
    finding.fix += " List the sources that are meant for other GPUs in torch_add_cuda_sources.";
  }
  return finding;
}

void check_kernels(const Subject& subject, const Gpus& gpus, Findings& findings) {
  for (const Library* library : subject.load.added) {
    if (library->elf.section(".nv_fatbin").empty() ||
        (library != &subject.library && !uses_torch(*library))) {
      continue;
    }
    for (const auto gpu : gpus.empty() ? local_gpus() : gpus) {
      if (const auto finding =
              kernels_without_code(*library, gpu, release_of(subject.target.torch.cuda))) {
        findings.push_back(*finding);
      }
    }
  }
}

}  // namespace torchext
