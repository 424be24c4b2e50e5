// Bounds-checked reading of untrusted bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace torchext {

// Input that cannot be read: exit status 2.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Bytes = std::string_view;

// `what` names the structure for the error message.
inline Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw BadInput(std::string("truncated or damaged: ") + what + " is out of bounds");
  }
  return bytes.substr(offset, size);
}

template <typename T>
T read(Bytes bytes, std::uint64_t offset, const char* what) {
  static_assert(std::is_trivially_copyable_v<T>);
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

constexpr std::size_t kLongestString = std::size_t{64} * 1024;

// The NUL-terminated string at `offset` of a string table.
inline std::string_view string_at(Bytes table, std::uint64_t offset) {
  const Bytes rest = offset < table.size() ? table.substr(offset, kLongestString) : Bytes();
  return slice(rest, 0, rest.find('\0'), "a string");
}

}  // namespace torchext
