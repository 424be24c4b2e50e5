#pragma once

#include "diagnose/explain/match.h"
#include "diagnose/finding.h"

namespace torchext {

// A kind of error that its wording alone identifies.
struct KnownError {
  std::vector<std::string_view> phrases;
  Code code;
  const char* message;
  const char* fix;
  // For phrases that other errors share.
  bool (*applies)(const Match&) = nullptr;
  Severity severity = Severity::kError;
};

const std::vector<KnownError>& known_errors();

}  // namespace torchext
