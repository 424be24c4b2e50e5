#pragma once

#include "base/text.h"

namespace torchext {

// Every error code, in the order of cause and effect: a wrong torch explains a missing symbol, not
// the reverse. Each has a section in docs/errors.md.
#define TORCHEXT_CODES(X)                     \
  X(kTorchMissing, "torch-missing")           \
  X(kTorchBroken, "torch-broken")             \
  X(kOutOfMemory, "out-of-memory")            \
  X(kFingerprintFormat, "fingerprint-format") \
  X(kTorchVersion, "torch-version")           \
  X(kCxx11Abi, "cxx11-abi")                   \
  X(kCudaMissing, "cuda-missing")             \
  X(kCudaVersion, "cuda-version")             \
  X(kPythonAbi, "python-abi")                 \
  X(kTorchMixed, "torch-mixed")               \
  X(kHostCompiler, "host-compiler")           \
  X(kOldSource, "old-source")                 \
  X(kBuildTools, "build-tools")               \
  X(kOpenMpRuntime, "openmp-runtime")         \
  X(kGlibc, "glibc")                          \
  X(kLibstdcxx, "libstdcxx")                  \
  X(kMissingLibrary, "missing-library")       \
  X(kStableAbi, "stable-abi")                 \
  X(kUnderlinked, "underlinked")              \
  X(kStaleBinary, "stale-binary")             \
  X(kOpsDuplicate, "ops-duplicate")           \
  X(kGpuArch, "gpu-arch")                     \
  X(kPybind11Abi, "pybind11-abi")             \
  X(kNotBuilt, "not-built")                   \
  X(kOpsMissing, "ops-missing")

#define TORCHEXT_ENUMERATOR(enumerator, name) enumerator,
#define TORCHEXT_NAME_OF(enumerator, name) name,
enum class Code { TORCHEXT_CODES(TORCHEXT_ENUMERATOR) };
constexpr std::string_view kCodeNames[] = {TORCHEXT_CODES(TORCHEXT_NAME_OF)};

inline std::string_view name_of(Code code) { return kCodeNames[static_cast<int>(code)]; }
// `name` must be one of kCodeNames.
Code code_named(std::string_view name);

enum class Severity {
  kError,
  // An error, unless the file is one of several in a package that works without it.
  kErrorIfNeeded,
  kWarning,
};

struct Finding {
  Code code;
  std::string message;  // what was found and what was needed
  std::string fix;
  std::vector<std::string> evidence = {};
  Severity severity = Severity::kError;
  std::string file = {};
};

using Findings = std::vector<Finding>;

inline bool is_error(const Finding& finding) { return finding.severity != Severity::kWarning; }
inline bool has_error(const Findings& findings) { return std::ranges::any_of(findings, is_error); }
inline bool has_code(const Findings& findings, Code code) {
  return std::ranges::any_of(findings,
                             [code](const Finding& finding) { return finding.code == code; });
}

// One finding for each file and code, errors first and the root cause first among them.
Findings condense(Findings findings);

// Makes warnings of the codes that TORCH_EXTENSION_ALLOW names, in the environment or in `codes`.
void allow(Findings& findings, std::string_view codes = "");

}  // namespace torchext
