#pragma once

#include <string>

namespace torchext {

// nvcc copies Clang's octal escapes for non-ASCII letters into the depfile. No such file exists, so
// every build would compile again.
void undo_octal_escapes(const std::string& depfile);

}  // namespace torchext
