#include "diagnose/advice.h"
#include "diagnose/explain/known_errors.h"

namespace torchext {
namespace {

bool is_in_standard_header(const Match& match) { return match.line().contains("/c++/"); }

bool is_in_pybind11(const Match& match) { return match.line().contains("pybind11/"); }

bool is_about_nvcc(const Match& match) {
  return match.word_after().ends_with("nvcc") || match.word_before().ends_with("nvcc");
}

bool is_about_compiler(const Match& match) {
  return std::ranges::any_of(
      Words{match.word_after(), match.word_before()}, [](const std::string& word) {
        return std::ranges::contains(Words{"gcc", "g++", "c++", "cc", "clang++"},
                                     after_last(after_last(word, "/"), "-"));
      });
}

bool is_about_ninja(const Match& match) { return match.word_after() == "ninja"; }

// The shell's report: "Killed" alone on a line after a compile, or before the compiler's command.
bool ends_a_compile(const Match& match) {
  const auto line = match.line();
  return (line == "Killed" || line.contains("cicc") || line.contains("ptxas") ||
          line.contains("nvcc")) &&
         match.is_near({"FAILED:", "ninja:", "nvcc", "cicc", "ptxas"});
}

// Many a build script says that it lacks CUDA, and goes on without.
bool is_fatal(const Match& match) {
  const std::string line = lower_case(match.line());
  return line.contains("error") || line.contains("exception") ||
         (!line.contains("-- ") && match.is_near({"CMake Error", "Traceback"}));
}

bool is_torchs_standard_error(const Match& match) { return match.is_near({"ATen", "PyTorch"}); }

}  // namespace

const std::vector<KnownError>& build_errors() {
  constexpr const char* kLacksCuda =
      "the build needs a CUDA toolkit and a CUDA torch, and lacks one.";
  const std::string other_host =
      "Give nvcc another compiler: " +
      advice("use -DCMAKE_CUDA_HOST_COMPILER, or CUDAHOSTCXX, in a new build folder", "set CC",
             "set CC") +
      ". Or use a newer toolkit.";
  static const std::vector<KnownError> errors{
      {{"Killed signal terminated program", "Killed (program cc1plus)", "died due to signal 9",
        "died with status 0x9", "virtual memory exhausted", "cc1plus: out of memory",
        "unable to execute command: Killed", "LLVM ERROR: out of memory",
        "Catastrophic error: out of memory", "ld terminated with signal 9"},
       Code::kOutOfMemory,
       "the compiler was killed, or ran out of memory.",
       "Run fewer compiles at once: set MAX_JOBS=1 and NVCC_THREADS=1. If one alone is killed, add "
       "memory or swap."},
      {{"Killed"},
       Code::kOutOfMemory,
       "the compiler was killed, most likely for lack of memory.",
       "Run fewer compiles at once: set MAX_JOBS=1 and NVCC_THREADS=1. If one alone is killed, add "
       "memory or swap.",
       ends_a_compile},

      {{"CUDA_HOME environment variable is not set", "CUDA_HOME does not exist",
        "nvcc was not found", "nvcc not found in", "nvcc is not found", "Cannot find CUDA_HOME",
        "CUDA_HOME is not set", "Could not find nvcc", "Could NOT find CUDA"},
       Code::kCudaMissing,
       kLacksCuda,
       kGetToolkit,
       is_fatal},
      {{"name 'bare_metal_version' is not defined", "No CMAKE_CUDA_COMPILER could be found",
        "Failed to find nvcc", "cicc: not found", "cudafe++: not found",
        "The CUDA compiler identification is unknown", "cannot find the CUDA libraries",
        "CUDA_TOOLKIT_ROOT_DIR not found", "Couldn't find CUDA library root"},
       Code::kCudaMissing,
       kLacksCuda,
       kGetToolkit},
      {{"No such file or directory", "command not found", "unable to execute", "nvcc: not found"},
       Code::kCudaMissing,
       "there is no nvcc at that path. CUDA_HOME must be one toolkit's folder, and not a list.",
       kGetToolkit,
       [](const Match& match) { return match.phrase.contains("nvcc") || is_about_nvcc(match); }},

      {{"Cuda is not availab", "CUDA is required to build"},
       Code::kCudaMissing,
       "the build script sees no CUDA: there is no toolkit, no GPU is visible, or torch is built "
       "without CUDA.",
       "`torchext doctor` tells which. `torchext install <the package>` supplies a toolkit.",
       [](const Match& match) {
         return match.line().contains("Error") && match.is_near({"setup.py"});
       }},
      {{"unsupported operand type(s) for +: 'NoneType'", "not NoneType"},
       Code::kCudaMissing,
       "the build script uses CUDA_HOME, and torch found no toolkit.",
       kGetToolkit,
       [](const Match& match) {
         return match.lead.substr(match.lead.size() - std::min<std::size_t>(match.lead.size(), 300))
             .contains("nvcc");
       }},

      {{"mismatches the version that was used to compile",
        "does not match the version used to compile Pytorch",
        "does not match the version torch was compiled with"},
       Code::kCudaVersion,
       "the toolkit's CUDA version is not torch's.",
       kGetToolkit,
       [](const Match& match) { return !match.line().contains("accepting this combination"); }},
      {{"is only supported on CUDA", "nvcc fatal : Unknown option",
        "is not defined for option 'std'", "or higher is required to build",
        "PyTorch requires CUDA"},
       Code::kCudaVersion,
       "the nvcc that was found is older than this source or torch needs.",
       kGetToolkit,
       [](const Match& match) {
         return lower_case(match.line()).contains("cuda") || match.line().contains("'std'") ||
                match.line().contains("generate-dependencies") || match.line().contains("threads");
       }},

      {{"Unsupported gpu architecture", "Unknown CUDA arch",
        "is not defined for option 'gpu-architecture'", "is not defined for option 'gpu-name'"},
       Code::kGpuArch,
       "this toolkit or torch is too old or too new for an architecture that was asked for.",
       "Take it out of TORCH_CUDA_ARCH_LIST and the project's -gencode flags, or use a torch and a "
       "toolkit whose CUDA version has it."},
      {{"arch_list[-1] += '+PTX'", "in _get_cuda_arch_flags"},
       Code::kGpuArch,
       "no GPU is visible to the build, and no architecture is given.",
       "Name your GPU's, as in TORCH_CUDA_ARCH_LIST=8.6.",
       [](const Match& match) { return match.is_near({"IndexError"}); }},
      {{"Unknown compute capability"},
       Code::kGpuArch,
       "no GPU is visible to the build, and no architecture is given.",
       "Name your GPU's, in TORCH_CUDA_ARCH_LIST or in the variable that the message names."},
      {{"no instance of overloaded function \"atomicAdd\""},
       Code::kGpuArch,
       "one of the architectures being built has no atomicAdd for this type.",
       "Take the oldest out of TORCH_CUDA_ARCH_LIST: double needs 6.0, half 7.0 and bfloat16 8.0.",
       [](const Match& match) {
         return match.is_near({"(double *", "half *", "half2 *", "bfloat16 *"});
       }},
      {{"Found no NVIDIA driver", "No CUDA GPUs are available"},
       Code::kGpuArch,
       "no GPU is visible to the build, and no architecture is given.",
       "Name your GPU's, as in TORCH_CUDA_ARCH_LIST=8.6.",
       [](const Match& match) { return match.is_near({"cpp_extension.py", "setup.py"}); }},
      {{"requires .target sm_", "not supported on .target"},
       Code::kGpuArch,
       "the source uses an instruction that one of the architectures being built lacks.",
       "Set TORCH_CUDA_ARCH_LIST to those that have it. On an older GPU this package cannot run."},

      {{"unsupported GNU version", "unsupported clang version", "required version by CUDA"},
       Code::kHostCompiler,
       "the C++ compiler is outside the range that this nvcc accepts.",
       other_host},
      {{"parameter packs not expanded", "_Float32", "_Float128"},
       Code::kHostCompiler,
       "this nvcc cannot parse the C++ compiler's standard headers.",
       other_host,
       [](const Match& match) {
         return match.line().contains("error") &&
                (is_in_standard_header(match) || match.line().contains("/usr/include/"));
       }},
      {{"expected template-name before"},
       Code::kHostCompiler,
       "nvcc 12.0 and 12.1 misread pybind11's cast.h for GCC 12.",
       other_host,
       is_in_pybind11},
      {{"exception specification is incompatible with that of previous function"},
       Code::kHostCompiler,
       "this toolkit's maths headers clash with those of a newer glibc. Another GCC of the system "
       "does not help.",
       "Use a newer toolkit, or conda-forge's with its own compiler: `torchext toolkit --install` "
       "tries both.",
       [](const Match& match) { return match.is_near({"mathcalls.h", "math_functions.h"}); }},
      {{"Failed to preprocess host compiler properties"},
       Code::kHostCompiler,
       "nvcc cannot run its host compiler.",
       other_host,
       [](const Match& match) { return !match.is_near({"cc1plus", "No such file"}); }},
      {{"with a too old version of", "running a too old version of",
        "flag is not supported with the configured host compiler",
        "unrecognized command line option '-std=c++"},
       Code::kHostCompiler,
       "the compiler is too old for this torch's headers.",
       "Set CXX and CC to a newer one."},
      {{"or later compatible compiler is required", "You need C++17 to compile PyTorch",
        "You need C++14 to compile PyTorch"},
       Code::kOldSource,
       "torch's headers need a later C++ standard than the build's -std flag gives. Without such a "
       "flag, the compiler is too old (host-compiler).",
       "Remove the project's own -std flag: torch's is added for you. `torchext install` does that "
       "for a package.",
       is_torchs_standard_error},

      {{"from \"const at::DeprecatedTypeProperties\" to \"c10::ScalarType\"",
        "cannot convert 'const at::DeprecatedTypeProperties' to 'c10::ScalarType'",
        "from 'const at::DeprecatedTypeProperties' to 'c10::ScalarType'"},
       Code::kOldSource,
       "the source passes tensor.type() where torch now takes only a ScalarType.",
       "Write tensor.scalar_type() in the AT_DISPATCH macros."},
      {{"torch.utils.ffi is deprecated"},
       Code::kOldSource,
       "the project uses torch.utils.ffi, which torch 1.0 removed.",
       "Port it to torch.utils.cpp_extension, or look for a later version of it."},

      {{"Ninja is required to load C++ extensions"},
       Code::kBuildTools,
       "a JIT build needs Ninja on PATH.",
       "Install it, and activate its environment: pip install ninja"},
      {{"No such file or directory"},
       Code::kBuildTools,
       "the build needs Ninja on PATH.",
       "Install it, and activate its environment: pip install ninja",
       is_about_ninja},
      {{"cannot execute 'cc1", "error trying to exec 'cc1", "['which', 'c++']", "['which', 'g++']",
        "No CMAKE_CXX_COMPILER could be found", "Failed to find C compiler"},
       Code::kBuildTools,
       "there is no C++ compiler, or none of the version of gcc.",
       "Install g++ in the version of your gcc (Debian: build-essential)."},
      {{"No such file or directory", "command not found", "unable to execute"},
       Code::kBuildTools,
       "there is no C++ compiler.",
       "Install g++ (Debian: build-essential), or correct CC and CXX.",
       [](const Match& match) {
         return is_about_compiler(match) && !match.line().contains("error: ");
       }},
      {{"failed: No such file or directory"},
       Code::kBuildTools,
       "there is no C++ compiler.",
       "Install g++ (Debian: build-essential), or correct CC and CXX.",
       is_about_compiler},
      {{"cannot import name 'packaging' from 'pkg_resources'", "No module named 'pkg_resources'"},
       Code::kBuildTools,
       "this torch or project needs a part of pkg_resources that setuptools has dropped.",
       "pip install \"setuptools<70\""},
      {{"module 'distutils' has no attribute 'version'"},
       Code::kBuildTools,
       "this torch needs an older setuptools.",
       "pip install setuptools==59.5.0"},
      {{"unexpected keyword argument 'strip_trailing_zero'"},
       Code::kBuildTools,
       "this setuptools needs a newer packaging.",
       "pip install --upgrade packaging"},
      {{"or higher is required. You are running version"},
       Code::kBuildTools,
       "CMake is too old for this project.",
       "pip install --upgrade cmake"},
      {{"package configuration file provided by \"Torch\""},
       Code::kTorchMissing,
       "CMake does not find torch.",
       "Use find_package(TorchExtension), or put torch.utils.cmake_prefix_path in "
       "CMAKE_PREFIX_PATH."},
      {{"Unable to pre-compile"},
       Code::kBuildTools,
       "an op that was asked for lacks a prerequisite, which the warnings above it name.",
       "Install that, or leave the op out.",
       [](const Match& match) { return !match.is_near({"torch not installed", "install torch"}); }},
      {{"invalid command 'bdist_wheel'"},
       Code::kBuildTools,
       "the build needs the package wheel.",
       "pip install wheel"},

      {{"hidden symbol"},
       Code::kUnderlinked,
       "a hidden symbol is not defined in this library. CUDA 13 hides __global__ templates, so one "
       "cannot be launched from another file than that which instantiates it.",
       "If it is a kernel, add -static-global-template-stub=false to nvcc's flags.",
       [](const Match& match) { return match.line().contains("isn't defined"); }},
      {{"Unresolved extern function"},
       Code::kUnderlinked,
       "device code calls a function of another file.",
       "Define it in a header, or compile with -rdc=true and link the device code: " +
           advice("set CUDA_SEPARABLE_COMPILATION", "pass dlink=True to CUDAExtension",
                  "that is done for you") +
           "."},
  };
  return errors;
}

}  // namespace torchext
