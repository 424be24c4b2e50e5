// What a symbol's name tells by itself. A name may be mangled, or pasted in demangled form.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace torchext {

// The C++ spelling; the name itself if it is not mangled, or cannot be demangled.
std::string demangle(std::string_view name);
bool is_demangleable(std::string_view name);

// The leading names, up to the first template, tag, operator or constructor: "c10::Error".
// A mangled name is not demangled for this, so it is cheap, and works on a truncated one.
std::string scope_of(std::string_view name);

// The C++ spelling for people: default template arguments are left out, but the ABI stays visible.
std::string readable(std::string_view name);

// A spelling that is equal for two symbols that differ only in their string ABI.
std::string without_abi(std::string_view name);

bool shows_new_string_abi(std::string_view name);

// 1 or 0 if the name shows which _GLIBCXX_USE_CXX11_ABI it was compiled with.
std::optional<bool> string_abi_of(std::string_view name);

enum class Owner {
  kTorch,
  kTorchCuda,
  kTorchPython,
  kPython,
  kCudaRuntime,
  kCudaDriver,
  kStandardLibrary,
  kSanitizer,
  kOther
};
Owner owner_of(std::string_view name);

inline bool is_torchs(Owner owner) {
  return owner == Owner::kTorch || owner == Owner::kTorchCuda || owner == Owner::kTorchPython;
}

}  // namespace torchext
