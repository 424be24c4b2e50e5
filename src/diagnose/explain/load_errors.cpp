#include "diagnose/explain/known_errors.h"

#include "base/release.h"
#include "base/text.h"

namespace torchext {
namespace {

// A kernel that did not run leaves a size uninitialised.
bool is_absurd_size(const Match& match) {
  constexpr unsigned kMostGibibytes = 10000;
  const auto words = split(match.rest.substr(0, 40), " \n");
  return words.size() > 1 && (words[0] == "more" || (words[1].starts_with("GiB") &&
                                                     release_of(words[0]).first > kMostGibibytes));
}

// pybind11 shows a class by its C++ name only if it knows no Python name for it.
bool shows_unbound_torch_class(const Match& match) {
  // Tensors go through a converter, and so show by their C++ name in every module.
  const std::string signatures =
      replace_all(replace_all(before(match.rest.substr(0, 1000), "Invoked with"), "at::Tensor", ""),
                  "torch::Tensor", "");
  return signatures.contains("c10d::") || signatures.contains("c10::") ||
         signatures.contains("torch::") || signatures.contains(" at::");
}

bool names_library(const Match& match) { return match.word_before().contains(".so"); }

}  // namespace

const std::vector<KnownError>& load_errors() {
  constexpr const char* kRebuildForGpu =
      "Rebuild it with this GPU in TORCH_CUDA_ARCH_LIST. `torchext doctor --gpu <its capability>` "
      "names the libraries that lack it.";
  constexpr const char* kRebuildWithPybind11 =
      "Rebuild the module with the pybind11 headers and the compiler family of this torch.";
  static const std::vector<KnownError> errors{
      {{"is not compatible with the current PyTorch installation"},
       Code::kGpuArch,
       "torch itself has no code for this GPU.",
       "Install a torch whose CUDA version supports the GPU, then rebuild the extensions."},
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
       Code::kCudaVersion,
       "a kernel's PTX is from a newer toolkit than the driver, and it has no machine code for "
       "this GPU (gpu-arch).",
       "Update the driver, or rebuild it with this GPU in TORCH_CUDA_ARCH_LIST."},
      {{"only supports Ampere GPUs or newer"},
       Code::kGpuArch,
       "this package has no kernels for a GPU this old.",
       "Use another implementation on this GPU, or an older version of the package."},
      {{"Only a single TORCH_LIBRARY", "same name and overload name multiple times"},
       Code::kOpsDuplicate,
       "two libraries in one process register the same namespace or op; often they are two copies "
       "of one.",
       "Remove one copy, or give one another namespace. Libraries that share a namespace need "
       "TORCH_LIBRARY_FRAGMENT."},
      {{"compiled with different CUDA"},
       Code::kCudaVersion,
       "the package is built for another CUDA version than torch.",
       "Install both from the same index, or rebuild the package: torchext install <its package>"},
      {{"was built for"},
       Code::kCudaMissing,
       "the package is built for CUDA, but this torch is not.",
       "Install a CUDA build of torch.",
       [](const Match& match) { return match.is_near({"(you have"}) && match.is_near({"+cpu)"}); }},
      {{"C++ extension is not available", "CUDA extension not installed"},
       Code::kNotBuilt,
       "the package's compiled part is absent, or did not load and the error was swallowed "
       "(ops-missing).",
       "Leave any checkout of it, and run `torchext doctor`. If that finds nothing: torchext "
       "install <its package>"},
      {{"was built for"},
       Code::kTorchVersion,
       "the package is built for another torch, CUDA or Python than this one.",
       "Install the build for this torch, or rebuild it: torchext install <its package>",
       [](const Match& match) {
         return match.is_near({"(you have"}) && !match.is_near({"+cpu)"});
       }},
      {{"Could not load library libcudnn", "cuDNN version incompatibility",
        "Unable to load any of {libcudnn", "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH",
        "Cannot load symbol cudnn", "Cannot load symbol cublas"},
       Code::kTorchBroken,
       "torch gets another cuDNN or cuBLAS than its own, or parts of two.",
       "Take CUDA's and cuDNN's folders out of LD_LIBRARY_PATH. If that does not help, reinstall "
       "torch with its dependencies."},
      {{"not found in the system path"},
       Code::kTorchBroken,
       "one of NVIDIA's wheels that torch needs is not installed.",
       "Reinstall torch with its dependencies.",
       [](const Match& match) { return match.line().contains(".so."); }},
      {{"Failed to load PyTorch C extensions"},
       Code::kTorchBroken,
       "Python finds torch's sources, and not its compiled module.",
       "Leave any checkout of torch, and reinstall torch with this Python."},
      {{"is incompatible with libgomp"},
       Code::kOpenMpRuntime,
       "MKL is set to Intel's OpenMP runtime, but the process has loaded libgomp.",
       "Set MKL_THREADING_LAYER=GNU."},
      {{"OMP: Error #15"},
       Code::kOpenMpRuntime,
       "two packages each bring an OpenMP runtime.",
       "Install torch, NumPy and the extensions from one source: all from pip, or all from "
       "conda-forge."},
      {{"CUDA driver version is insufficient", "NVIDIA driver on your system is too old"},
       Code::kCudaVersion,
       "the driver is older than the CUDA runtime.",
       "Update the driver, or install a torch for an older CUDA and rebuild."},
      {{"with arguments from the 'CUDA' backend", "not compiled with GPU support",
        "not compiled with CUDA support", "implementation for device cuda",
        "is not compiled with GPU", "wasn't built with CUDA support",
        "wasn't build with CUDA support", "compiled without GPU support",
        "compiled without CUDA support"},
       Code::kCudaMissing,
       "the op has no CUDA kernel: its library, or torch, was built without CUDA.",
       "Install a CUDA build of it, or rebuild it with a toolkit: torchext install <its package>"},
      {{"Torch not compiled with CUDA enabled"},
       Code::kCudaMissing,
       "this torch is built without CUDA.",
       "Install a CUDA build of torch, then rebuild the extensions."},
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
      {{"Could not load libtorchcodec", "FFmpeg is not properly installed"},
       Code::kMissingLibrary,
       "its library did not load: FFmpeg's libraries are not found, or it is built for another "
       "torch (torch-version).",
       "Run `torchext doctor` in that environment, which tells the two apart."},
      {{"Couldn't load custom C++ ops", "Failed to load custom C++ ops", "operator wasn't built"},
       Code::kOpsMissing,
       "the package's library did not load, and the error was swallowed.",
       "Run `torchext doctor` in that environment."},
  };
  return errors;
}

}  // namespace torchext
