#pragma once

#include <string>
#include <string_view>

namespace torchext {

// The SHA-256 of the text, in hexadecimal; empty if it cannot be computed.
std::string content_hash(std::string_view text);

}  // namespace torchext
