#include "diagnose/explain/known_errors.h"

#include "base/release.h"
#include "base/text.h"

namespace torchext {
namespace {

// A kernel that did not run leaves a size uninitialised.
bool is_absurd_size(const Match& match) {
  constexpr unsigned kMostGibibytes = 10000;
  const auto words = split(match.rest.substr(0, 40), " \n");
  return words.size() > 1 && (words[0] == "more" || (starts_with(words[1], "GiB") &&
                                                     release_of(words[0]).first > kMostGibibytes));
}

// pybind11 shows a class by its C++ name only if it knows no Python name for it.
bool shows_unbound_torch_class(const Match& match) {
  const auto signatures = before(match.rest.substr(0, 1000), "Invoked with");
  return contains(signatures, "c10d::") || contains(signatures, "c10::") ||
         contains(signatures, "torch::") || contains(signatures, " at::");
}

bool shows_bound_classes_only(const Match& match) { return !shows_unbound_torch_class(match); }

bool is_in_standard_header(const Match& match) {
  return contains(after_last(match.lead, "\n"), "/c++/");
}

bool names_library(const Match& match) { return contains(match.word_before(), ".so"); }

}  // namespace

const std::vector<KnownError>& known_errors() {
  constexpr const char* kRebuildForGpu =
      "Rebuild it with this GPU in TORCH_CUDA_ARCH_LIST. `torchext doctor --gpu <its capability>` "
      "names the libraries that lack it.";
  constexpr const char* kRebuildWithPybind11 =
      "Rebuild the module with the pybind11 headers and the compiler family of this torch.";
  static const std::vector<KnownError> errors{
      {{"no kernel image is available", "ErrorNoKernelImageForDevice",
        "CUDA_ERROR_NO_BINARY_FOR_GPU", "invalid device function"},
       Code::kGpuArch,
       "a kernel has no code for this GPU. The call that reports this may be a later one than the "
       "launch.",
       kRebuildForGpu},
      {{"Tried to allocate"},
       Code::kGpuArch,
       "no GPU has this much memory: the size probably comes from a kernel that had no code for "
       "this GPU, and did not run.",
       kRebuildForGpu,
       is_absurd_size},
      {{"PTX was compiled with an unsupported toolchain", "ErrorUnsupportedPtxVersion"},
       Code::kGpuArch,
       "a kernel has no machine code for this GPU, and its PTX is newer than the driver.",
       "Update the driver, or rebuild it with this GPU in TORCH_CUDA_ARCH_LIST."},
      {{"is not compatible with the current PyTorch installation"},
       Code::kGpuArch,
       "torch itself has no code for this GPU.",
       "Install a torch whose CUDA version supports the GPU, then rebuild the extensions."},
      {{"Unsupported gpu architecture", "Unknown CUDA arch"},
       Code::kGpuArch,
       "this toolkit or torch cannot build for an architecture that was asked for.",
       "Take it out of TORCH_CUDA_ARCH_LIST, or use a CUDA version that has it."},
      {{"Only a single TORCH_LIBRARY", "same name and overload name multiple times"},
       Code::kOpsDuplicate,
       "two libraries in one process register the same namespace or op; often they are two copies "
       "of one.",
       "Remove one copy, or give one another namespace. Libraries that share a namespace need "
       "TORCH_LIBRARY_FRAGMENT."},
      {{"mismatches the version that was used to compile", "compiled with different CUDA",
        "does not match the version used to compile Pytorch"},
       Code::kCudaVersion,
       "the extension's CUDA version is not torch's.",
       "Build it with an nvcc of torch's CUDA version (set CUDA_HOME), or install the torch for "
       "your toolkit."},
      {{"CUDA driver version is insufficient", "NVIDIA driver on your system is too old"},
       Code::kCudaVersion,
       "the driver is older than the CUDA runtime.",
       "Update the driver, or install a torch for an older CUDA and rebuild."},
      {{"unsupported GNU version", "unsupported clang version", "required version by CUDA"},
       Code::kHostCompiler,
       "the C++ compiler is outside the range that this nvcc accepts.",
       "Set CXX and CUDAHOSTCXX to a compiler in that range, or use a newer toolkit."},
      {{"parameter packs not expanded"},
       Code::kHostCompiler,
       "this nvcc cannot parse the C++ compiler's standard headers.",
       "Set CXX and CUDAHOSTCXX to an older compiler, or use a newer toolkit.",
       is_in_standard_header},
      {{"or later compatible compiler is required", "with a too old version of",
        "You need C++17 to compile PyTorch"},
       Code::kHostCompiler,
       "the compiler, or its -std flag, is too old for this torch's headers.",
       "Remove the -std flag, or set CXX to a newer compiler."},
      {{"with arguments from the 'CUDA' backend", "not compiled with GPU support",
        "not compiled with CUDA support"},
       Code::kCudaMissing,
       "the op has no CUDA kernel: its library, or torch, was built without CUDA.",
       "Install a CUDA build of it, or rebuild it where nvcc is found (set CUDA_HOME; some "
       "packages also want FORCE_CUDA=1)."},
      {{"Torch not compiled with CUDA enabled"},
       Code::kCudaMissing,
       "this torch is built without CUDA.",
       "Install a CUDA build of torch, then rebuild the extensions."},
      {{"CUDA_HOME environment variable is not set"},
       Code::kCudaMissing,
       "the build needs a CUDA toolkit and a CUDA torch, and lacks one.",
       "Install a toolkit of torch's CUDA version, and set CUDA_HOME."},
      {{"referenced unknown base type"},
       Code::kPybind11Abi,
       "the module's pybind11 does not see a class that another module binds.",
       "Import that module first. If it is torch, rebuild with torch's pybind11 headers and "
       "compiler family."},
      {{"incompatible function arguments", "incompatible constructor arguments",
        "Unregistered type"},
       Code::kPybind11Abi,
       "the module's pybind11 does not know a class of torch's, so even a right call fails.",
       kRebuildWithPybind11,
       shows_unbound_torch_class},
      {{"incompatible function arguments"},
       Code::kPybind11Abi,
       "the arguments do not fit. Only if they are of the listed types is the module's pybind11 at "
       "fault.",
       kRebuildWithPybind11,
       shows_bound_classes_only,
       Severity::kWarning},
      {{"does not define module export function"},
       Code::kPythonAbi,
       "the module's name in its source differs from its file's name, or it is an op library.",
       "Name the module TORCH_EXTENSION_NAME in the source. Load an op library with "
       "torch.ops.load_library."},
      {{"Python version mismatch"},
       Code::kPythonAbi,
       "the module is built for another Python.",
       "Rebuild it with the Python that imports it."},
      {{"invalid ELF header", "file too short", "wrong ELF class"},
       Code::kStaleBinary,
       "the file is cut short, or is not a library for this machine.",
       "Delete it, then rebuild or reinstall it.",
       names_library},
      {{"cannot allocate memory in static TLS block"},
       Code::kGlibc,
       "the libraries of this process need more static thread-local storage than glibc keeps for "
       "dlopen.",
       "Preload the library that is named with LD_PRELOAD, or rebuild it without "
       "-ftls-model=initial-exec."},
      {{"Couldn't load custom C++ ops"},
       Code::kOpsMissing,
       "the package's library did not load, and the error was swallowed.",
       "Run `torchext doctor` in that environment."},
  };
  return errors;
}

}  // namespace torchext
