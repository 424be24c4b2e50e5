#pragma once

#include <string>

namespace torchext {

// Rewrites the paths that the build tool would misread:
//   nvcc copies Clang's octal escapes for non-ASCII letters, so every build would compile again;
//   Ninja shortens link/../x.h to x.h, and would watch the wrong file.
void repair_depfile(const std::string& depfile);

// GNU ld does not escape the spaces in its paths, so every build would link again.
void repair_link_depfile(const std::string& depfile);

}  // namespace torchext
