#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace torchext {

// In the order of cause and effect: a wrong torch explains a missing symbol, not the reverse.
enum class Code {
  kFingerprintFormat,
  kTorchVersion,
  kCxx11Abi,
  kCudaMissing,
  kCudaVersion,
  kPythonAbi,
  kTorchMixed,
  kHostCompiler,
  kOpenMpRuntime,
  kGlibc,
  kLibstdcxx,
  kMissingLibrary,
  kStableAbi,
  kUnderlinked,
  kStaleBinary,
  kOpsDuplicate,
  kGpuArch,
  kPybind11Abi,
  kOpsMissing,
};

// "torch-version" and so on, in the order of Code.
const std::vector<std::string_view>& code_names();
std::string_view name_of(Code code);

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
bool has_error(const Findings& findings);

// One finding for each file and code, errors first and the root cause first among them.
Findings condense(Findings findings);

// Makes warnings of the codes in a list such as TORCH_EXTENSION_ALLOW.
void allow(Findings& findings, std::string_view codes);
void allow_as_the_environment_says(Findings& findings);

}  // namespace torchext
