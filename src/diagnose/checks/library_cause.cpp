#include "base/release.h"
#include "diagnose/checks/causes.h"
#include "shared/patterns.h"

namespace torchext {
namespace {

Finding library_cause(std::string_view name, const Circumstances& known) {
  const Torch* torch = known.torch;
  const unsigned cuda_major = cuda_major_of(name);
  const bool is_torch_cuda = starts_with_any(name, {"libc10_cuda", "libtorch_cuda"}) &&
                             (torch != nullptr || !name.starts_with("libtorch_cuda_c"));
  const bool is_runtime = name.starts_with("libcudart");
  if (torch == nullptr ? is_torch_cuda
                       : torch->cuda.empty() && (is_torch_cuda || cuda_major != 0)) {
    return {Code::kCudaMissing,
            concat({known.wanted_by, " is built for CUDA, but ", torch_in(known), " is not."}),
            known.rebuild + ", or install a CUDA build of torch."};
  }
  if (cuda_major != 0 && (torch == nullptr || release_of(torch->cuda).first != cuda_major)) {
    const std::string needed = "CUDA " + std::to_string(cuda_major);
    return {Code::kCudaVersion,
            concat({known.wanted_by, " is built for ", needed, ", but ", torch_in(known),
                    torch == nullptr ? " is not." : " for CUDA " + torch->cuda + "."}),
            concat({known.rebuild, ", or install a ", needed, " build of torch."}),
            {},
            is_runtime ? Severity::kError : Severity::kErrorIfNeeded};
  }
  if (torch == nullptr &&
      starts_with_any(name, {"libcusparse.so.", "libcusolver.so.", "libcufft.so."})) {
    return {Code::kCudaVersion,
            known.wanted_by +
                " is built for another CUDA version than the torch that loads it, or that library "
                "of CUDA's is not installed (missing-library).",
            known.rebuild + ", or install the build of it for torch's CUDA version."};
  }
  if (is_torch_library(name) && (torch == nullptr || torch->library(name) != nullptr)) {
    return {
        Code::kMissingLibrary,
        concat({known.wanted_by, " is loaded before torch, so torch's libraries are not found.",
                torch == nullptr
                    ? " If torch was imported first, it is built for another torch (torch-version)."
                    : ""}),
        "Import torch first. In a C++ program, link libtorch or put its folder in the RPATH."};
  }
  if (name == "libtorch_python.so") {
    return {Code::kPythonAbi,
            concat({known.wanted_by, " uses Python, but ", torch_in(known), " has none."}),
            "Load it from Python, or rebuild it as an op library, without PYTHON_MODULE and "
            "TorchExtension::python."};
  }
  if (is_torch_library(name) || starts_with_any(name, {"libtorch_cuda_c", "libcaffe2"})) {
    return {Code::kTorchVersion,
            concat({known.wanted_by, " is built for another kind of torch than ", torch_in(known),
                    "."}),
            known.rebuild + ", or install the torch that it was built for."};
  }
  if (name.starts_with("libpython")) {
    return {Code::kPythonAbi, known.wanted_by + " is linked to another Python's library.",
            known.rebuild + ", and do not link libpython."};
  }
  // A system can simply lack its libgomp.so.1. The others come with one kind of torch.
  if (is_openmp_runtime(name) && name != "libgomp.so.1") {
    return {
        Code::kOpenMpRuntime,
        concat({known.wanted_by, " is built for another OpenMP runtime than that of ",
                torch_in(known), "."}),
        known.rebuild + ", or install the kind of torch that it was built for: conda's or pip's.",
        {},
        Severity::kErrorIfNeeded};
  }
  if (is_driver_library(name)) {
    return {Code::kMissingLibrary,
            known.wanted_by + " needs NVIDIA's driver, which this machine lacks.",
            "Load it on a machine with the driver; in a container, pass --gpus all."};
  }
  return {Code::kMissingLibrary,
          known.wanted_by + " needs a library that the dynamic loader does not find.",
          concat({"Install ", name, ", or add its folder to the RPATH or to LD_LIBRARY_PATH."}),
          {},
          Severity::kErrorIfNeeded};
}

Finding version_cause(std::string_view version, std::string_view provider,
                      const Circumstances& known) {
  const std::string message = concat({known.wanted_by, " is built against a newer ",
                                      after_last(provider, "/"), " than the one loaded."});
  if (version.starts_with("GLIBC_")) {
    return {Code::kGlibc, message,
            known.rebuild + ", or on a system with a glibc this old or older."};
  }
  if (starts_with_any(version, {"GLIBCXX_", "CXXABI_", "GCC_", "GOMP_", "OMP_"})) {
    return {Code::kLibstdcxx, message,
            known.rebuild +
                " with an older compiler, or put the newer compiler's libraries first: in "
                "LD_LIBRARY_PATH, or with conda install -c conda-forge libstdcxx."};
  }
  if (starts_with_any(version, {"libcu", "libnv"})) {
    return {Code::kCudaVersion, message, known.rebuild + ", with torch's CUDA version."};
  }
  return {Code::kMissingLibrary, message,
          concat({"Install a newer ", after_last(provider, "/"), "."})};
}

}  // namespace

bool is_openmp_runtime(std::string_view name) {
  return shared::search(std::string(name), TORCHEXT_OPENMP_PATTERN);
}

bool is_driver_library(std::string_view name) {
  return starts_with_any(name, {"libcuda.so", "libnvidia-", "libnvcuvid.so"});
}

Finding cause_of_missing_library(std::string_view name, const Circumstances& known) {
  Finding finding = library_cause(name, known);
  finding.evidence.push_back(concat({known.wanted_by, " needs ", name}));
  return finding;
}

Finding cause_of_missing_version(std::string_view version, std::string_view provider,
                                 const Circumstances& known) {
  Finding finding = version_cause(version, provider, known);
  finding.evidence.push_back(
      concat({known.wanted_by, " needs ", version, ", which ", provider, " lacks"}));
  return finding;
}

}  // namespace torchext
