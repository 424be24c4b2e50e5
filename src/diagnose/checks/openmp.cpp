// A second OpenMP runtime beside torch's. Each counts its own threads, so at::parallel_reduce,
// which keeps a result for each of torch's, loses terms. The load guard checks this in a
// live process.

#include "base/files.h"
#include "diagnose/checks/causes.h"
#include "diagnose/checks/checks.h"

namespace torchext {
namespace {

const Library* torchs_runtime(const Target& target) {
  const Library* torch = target.torch.library("libtorch_cpu.so");
  for (const auto name :
       torch == nullptr ? std::vector<std::string_view>() : torch->dynamic.needed) {
    if (const Library* needed = is_openmp_runtime(name) ? target.process.loaded(name) : nullptr) {
      // A preloaded runtime overrides torch's.
      return target.process.provider_of({"omp_get_thread_num", ""}, {needed});
    }
  }
  return nullptr;
}

// Other builders' libraries often bring their own runtime, which is harmless if it works alone.
bool must_share_threads(const Library& library) {
  return read_fingerprint(library.elf) ||
         library.symbols.has_import("_ZN2at8internal14set_thread_numEi");
}

}  // namespace

void check_openmp(const Subject& subject, Findings& findings) {
  const Library* torchs = torchs_runtime(subject.target);
  for (const Library* library : subject.load.added) {
    const auto& needed = library->dynamic.needed;
    if (torchs == nullptr || !std::ranges::any_of(needed, is_openmp_runtime) ||
        !must_share_threads(*library)) {
      continue;
    }
    for (const Import& symbol : library->symbols.imports()) {
      const Library* provider = starts_with_any(symbol.name, {"omp_", "GOMP_", "__kmpc_"})
                                    ? subject.target.process.provider_of(symbol, subject.load.scope)
                                    : nullptr;
      if (provider != nullptr && provider->real_path != torchs->real_path) {
        findings.push_back(
            {Code::kOpenMpRuntime,
             concat({who(subject, library), " would run on another OpenMP runtime than ",
                     subject.target.torch.description(), "."}),
             subject.inputs == nullptr
                 ? rebuild(subject) + "."
                 : "Link no OpenMP runtime of your own. With Clang and a torch that has libgomp, "
                   "remove -fopenmp or use GCC.",
             {concat({symbol.name, " comes from ", provider->path}),
              "torch uses " + torchs->path}});
        break;
      }
    }
  }
}

}  // namespace torchext
