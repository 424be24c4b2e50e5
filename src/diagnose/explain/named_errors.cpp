// Errors whose cause depends on the header, library, module or identifier that they name.

#include "base/files.h"
#include "diagnose/advice.h"
#include "diagnose/explain/known_errors.h"

namespace torchext {
namespace {

using Cause = std::optional<Finding>;

bool is_cuda_header(std::string_view name) {
  return starts_with_any(name, {"cuda.h",
                                "cuda_",
                                "cuda/",
                                "cublas",
                                "cusparse",
                                "cusolver",
                                "curand",
                                "cufft",
                                "cuComplex",
                                "nvrtc",
                                "nvml.h",
                                "nvToolsExt",
                                "nvtx3/",
                                "nv/target",
                                "crt/",
                                "thrust/",
                                "cub/",
                                "cooperative_groups",
                                "device_launch_parameters",
                                "driver_types.h",
                                "vector_types.h"});
}

Cause missing_header(const std::string& name) {
  if (Cause cause = old_source(name); cause && name.contains("/")) {
    return cause;
  }
  if (starts_with_any(name, {"torch/extension.h", "torch/torch.h", "torch/all.h", "ATen/ATen.h",
                             "torch/script.h"})) {
    return Finding{Code::kTorchMissing, "torch's headers are not on the include path.",
                   "Compile that file as part of the extension: " +
                       advice("list it in torch_add_extension, or link TorchExtension::torch",
                              "use CppExtension or CUDAExtension", "list it in sources") +
                       "."};
  }
  if (is_cuda_header(name) || name.ends_with("cuda_cmake_macros.h")) {
    return Finding{
        Code::kCudaMissing,
        "CUDA's header " + name +
            " is not found: the toolkit is missing or partial, or this file is not built for CUDA.",
        concat({"If it is a C++ file, ",
                advice("link TorchExtension::cuda", "use CUDAExtension", "pass with_cuda=True"),
                ". Else install the whole toolkit, or use `torchext install`, which also takes the "
                "headers that come with torch."})};
  }
  if (starts_with_any(name, {"ATen/", "c10/", "torch/", "caffe2/"})) {
    return Finding{
        Code::kTorchVersion,
        "this torch has no header " + name +
            ": the source is written for a later torch, or for an earlier one (old-source).",
        "Use the version of the package that was released for this torch."};
  }
  if (name == "Python.h" || name.ends_with("pyconfig.h")) {
    return Finding{Code::kBuildTools, "Python's headers are not installed.",
                   "Install them for this version of Python (Debian: python3-dev)."};
  }
  if (name == "crypt.h") {
    return Finding{
        Code::kBuildTools, "Python.h includes crypt.h, which conda's compiler does not have.",
        "conda install -c conda-forge libxcrypt, and add $CONDA_PREFIX/include to CPATH."};
  }
  return Finding{
      Code::kBuildTools, "the header " + name + " is not on the include path.",
      "If it is in a git submodule: git submodule update --init --recursive. If it is a library's, "
      "install that library's development package. If it is the project's own, add its folder."};
}

// "fatal error: <name>: <No such file, in any language>", or Clang's "fatal error: '<name>' file
// not found"
Cause fatal_error(const Match& match) {
  const std::string line = match.line();
  const std::string name = match.word_after();
  const bool is_absent = line.contains(name + ": ") || line.contains("file not found");
  // The driver says the same of a source file, or of an output folder.
  const bool is_header =
      name_of(name).contains(".")
          ? !std::ranges::contains(Words{"c", "cc", "cpp", "cu", "o", "d"}, after_last(name, "."))
          : name.contains("/");
  return is_absent && is_header ? missing_header(name) : std::nullopt;
}

// "cannot find -l<name>"
Cause missing_link_library(const Match& match) {
  const std::string name =
      match.word_after().substr(std::min<std::size_t>(2, match.word_after().size()));
  if (!match.word_after().starts_with("-l")) {
    return std::nullopt;
  }
  if (name == "cuda" || name == "nvidia-ml") {
    return Finding{Code::kCudaMissing,
                   "the linker finds neither NVIDIA's driver nor the toolkit's stub of it.",
                   "Put the stub on the link path: export LIBRARY_PATH=$CUDA_HOME/lib64/stubs"};
  }
  // DeepSpeed links test programs with these, to see whether it can, and goes on.
  const Severity severity =
      name == "aio" || name == "cufile" ? Severity::kWarning : Severity::kError;
  if (starts_with_any(name, {"cudart", "cudadevrt", "cublas", "curand", "cusparse", "cusolver",
                             "cufft", "cufile", "nvrtc", "nvToolsExt", "c10_cuda", "torch_cuda"})) {
    return Finding{
        Code::kCudaMissing,
        "the linker does not find CUDA's lib" + name +
            ".so: the toolkit is partial, or keeps it in another folder.",
        "Add its folder to LIBRARY_PATH (conda: $CONDA_PREFIX/lib), or use `torchext install`.",
        {},
        severity};
  }
  return Finding{Code::kBuildTools,
                 "the linker does not find lib" + name + ".so.",
                 "Install that library's development package, or add its folder to LIBRARY_PATH.",
                 {},
                 severity};
}

// The names that packages give their compiled parts.
bool is_compiled_module(std::string_view module) {
  const std::string name = lower_case(after_last(module, "."));
  return std::ranges::contains(Words{"_c", "_ext", "_backend", "amp_c", "_cuda", "libtorchaudio"},
                               name) ||
         name.starts_with("_c_") ||
         std::ranges::any_of(
             Words{"_cuda", "_ext", "_cpp", "_c", "_cpu", "_kernels", "_plugin", "_gpu", "_lib"},
             [&name](const std::string& end) { return name.ends_with(end); }) ||
         name.contains("_cuda_");
}

Finding not_built(const std::string& module) {
  return {Code::kNotBuilt,
          "the compiled module " + module +
              " is not there: its build was skipped or failed, or a checkout in the working folder "
              "hides the installed package." +
              (module.contains(".") ? "" : " Or its package is not installed."),
          concat({"Leave the checkout's folder, if you are in it. ", kBuildAgain})};
}

Cause missing_module(const Match& match) {
  const std::string name = match.word_after();
  const bool is_building =
      match.is_near({"setup.py", "build_meta", "_in_process", "build-env", "build dependency",
                     "build backend", "build wheel", "egg_info", "pip-install", "[end of output]"});
  if (name == "torch" || name == "torch.utils") {
    return Finding{Code::kTorchMissing,
                   is_building ? "the build does not see torch: pip and uv hide the environment "
                                 "from it, or torch is not installed."
                               : "this Python has no torch.",
                   is_building ? "Install torch first. Then use `torchext install <the package>`, "
                                 "or pass --no-build-isolation."
                               : "Install torch, or activate the environment that has it."};
  }
  if (name == "torch._C") {
    return Finding{Code::kTorchBroken,
                   "torch's own compiled module is missing, or is for another Python.",
                   "Leave any checkout of torch, and reinstall torch with this Python."};
  }
  if (name.starts_with("torch.") || name == "pkg_resources") {
    return std::nullopt;
  }
  if (is_building &&
      std::ranges::contains(Words{"packaging", "setuptools", "wheel", "numpy", "psutil", "ninja",
                                  "Cython", "pybind11", "cmake", "distutils", "setuptools_scm"},
                            name)) {
    return Finding{
        Code::kBuildTools, "the build imports " + name + ", which it does not see.",
        "Install that and pass --no-build-isolation, or use `torchext install <the package>`."};
  }
  return is_compiled_module(name) ? Cause(not_built(name)) : std::nullopt;
}

Cause missing_name(const Match& match) {
  const std::string name = match.word_after();
  return is_compiled_module(name) && !match.line().contains("from 'torch'") ? Cause(not_built(name))
                                                                            : std::nullopt;
}

// The import of that module failed earlier, and the package went on.
Cause undefined_module(const Match& match) {
  return match.line().contains("NameError") && is_compiled_module(match.word_before())
             ? Cause(not_built(match.word_before()))
             : std::nullopt;
}

Cause old_name_before(const Match& match) {
  const std::string name = match.word_before();
  if (starts_with_any(name, {"__hfma", "__hadd", "__hmul", "__hsub", "__dp4a", "__ldg"})) {
    return Finding{
        Code::kGpuArch,
        "the source uses " + name + ", which one of the architectures being built lacks.",
        "Take the oldest architectures out of TORCH_CUDA_ARCH_LIST."};
  }
  return old_source(name);
}

Cause old_name_after(const Match& match) { return old_source(match.word_after()); }

// nvcc: namespace "<scope>" has no member "<name>". GCC: '<name>' is not a member of '<scope>'.
Cause old_member(const Match& match) {
  const bool is_gccs = match.phrase.contains("not");
  const std::string scope = is_gccs ? match.word_after() : match.word_before();
  const Match after_named{match.lead, match.phrase,
                          match.rest.substr(match.rest.starts_with(" named") ? 6 : 0)};
  const std::string name =
      scope + "::" + (is_gccs ? match.word_before() : after_named.word_after());
  if (Cause cause = old_source(name);
      cause || !starts_with_any(name, {"at::", "c10::", "torch::", "c10d::"})) {
    return cause;
  }
  return Finding{
      Code::kTorchVersion,
      "torch's headers have no " + name +
          " here: the source is written for a later torch or an earlier one (old-source), or lacks "
          "the header that declares it.",
      "Use the version of the package that was released for this torch, or include that header."};
}

}  // namespace

const std::vector<NamedError>& named_errors() {
  static const std::vector<NamedError> errors{
      {"fatal error", fatal_error},
      {"schwerwiegender Fehler", fatal_error},
      {"erreur fatale", fatal_error},
      {"error fatal", fatal_error},
      {"cannot open source file",
       [](const Match& match) { return missing_header(match.word_after()); }},
      {"cannot find", missing_link_library},
      {"unable to find library", missing_link_library},
      {"No module named", missing_module},
      {"cannot import name", missing_name},
      {"is not defined", undefined_module},
      {"was not declared in this scope", old_name_before},
      {"has not been declared", old_name_before},
      {"does not name a type", old_name_before},
      {"is undefined", old_name_before},
      {"undeclared identifier", old_name_after},
      {"unknown type name", old_name_after},
      {"has no member", old_member},
      {"is not a member of", old_member},
  };
  return errors;
}

}  // namespace torchext
