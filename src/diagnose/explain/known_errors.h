// Errors that their wording identifies: those of builds in build_errors.cpp, and those of loads and
// runs in load_errors.cpp. Of two with the same code, the earlier in its table is reported.
#pragma once

#include <optional>

#include "diagnose/explain/match.h"
#include "diagnose/finding.h"

namespace torchext {

struct KnownError {
  std::vector<std::string_view> phrases;
  Code code;
  std::string message, fix;
  // For phrases that other errors share.
  bool (*applies)(const Match&) = nullptr;
  Severity severity = Severity::kError;
};

// An error whose cause depends on a name in it, such as that of a missing header.
struct NamedError {
  std::string_view phrase;
  std::optional<Finding> (*read)(const Match&);
};

const std::vector<KnownError>& build_errors();
const std::vector<KnownError>& load_errors();
const std::vector<NamedError>& named_errors();

// The header, macro or function of torch's, CUDA's or the standard library's that `name` was.
std::optional<Finding> old_source(std::string_view name);

constexpr const char* kGetToolkit =
    "Get one that suits torch: export CUDA_HOME=$(torchext toolkit --install)";

// The cause is one of several that the text cannot tell apart, or is elsewhere in the log.
constexpr const char* kBuildAgain =
    "Build it with `torchext install <its package>`, which supplies a toolkit and names any "
    "failure.";

}  // namespace torchext
