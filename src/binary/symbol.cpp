#include "binary/symbol.h"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "base/text.h"

namespace torchext {
namespace {

constexpr std::size_t kLongestDemangled = 1024;
constexpr int kMostReferences = 28;

// Each back reference can repeat all that came before it, so demangling can take exponential time.
bool is_safe_to_demangle(std::string_view name) {
  if (name.size() > kLongestDemangled) {
    return false;
  }
  int references = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    const auto rest = name.substr(index);
    if (starts_with_any(rest, {"Dp", "sp"})) {
      references += 3;  // a pack expansion multiplies
    } else if (rest[0] == 'S' || rest[0] == 'T') {
      const auto end = rest.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
      references += end != std::string_view::npos && rest[end] == '_' ? 1 : 0;
    }
  }
  return references <= kMostReferences;
}

std::string mangled_scope(std::string_view rest) {
  if (starts_with_any(rest, {"TV", "TI", "TS", "TT", "TH", "TW", "GV"})) {
    rest.remove_prefix(2);
  }
  const bool is_nested = starts_with_any(rest, {"N", "ZN"});
  rest.remove_prefix(std::min(rest.find_first_not_of("ZNKVROL"), rest.size()));
  std::string scope;
  if (rest.starts_with("S")) {
    scope = "std";
    rest.remove_prefix(rest.starts_with("St") ? 2 : rest.size());
  }
  for (std::size_t size = 0; !rest.empty() && is_digit(rest[0]);) {
    const auto number = std::from_chars(rest.data(), rest.data() + rest.size(), size);
    rest.remove_prefix(number.ptr - rest.data());
    scope.append(scope.empty() ? "" : "::").append(rest.substr(0, size));
    rest.remove_prefix(is_nested ? std::min(size, rest.size()) : rest.size());
  }
  return scope;
}

std::string demangled_scope(std::string_view name) {
  // The function's own name is the last word outside <>, before its parameters.
  std::size_t start = 0;
  int depth = 0;
  name = before(name, "operator");
  for (std::size_t index = 0; index < name.size() && (name[index] != '(' || depth > 0); ++index) {
    depth += name[index] == '<' ? 1 : name[index] == '>' ? -1 : 0;
    start = name[index] == ' ' && depth == 0 ? index + 1 : start;
  }
  name = name.substr(start);
  std::vector<std::string> parts;
  for (const auto part : split(name.substr(0, name.find_first_of("<([~")), ":")) {
    if (parts.size() < 2 || part != parts.back()) {  // a constructor repeats its class
      parts.emplace_back(part);
    }
  }
  return join(parts, "::");
}

// `prefix` and then a capital, as in cudaMalloc.
bool is_camel_case(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() > prefix.size() &&
         std::isupper(static_cast<unsigned char>(name[prefix.size()])) != 0;
}

// Torch's later C functions. Other names that start with "torch_" are as likely a user's own.
bool is_stable_function(std::string_view name) {
  return starts_with_any(
      name, {"torch_dtype_", "torch_call_dispatcher", "torch_library_", "torch_new_",
             "torch_delete_", "torch_list_", "torch_string_", "torch_get_", "torch_set_",
             "torch_parallel_for", "torch_parse_device", "torch_from_blob", "torch_cuda_",
             "torch_c10_", "torch_tag_", "torch_exception_"});
}

// `text` without the template arguments that start with `argument`, such as ", std::allocator<".
std::string without_argument(std::string text, std::string_view argument) {
  for (std::size_t start = 0; (start = text.find(argument, start)) != std::string::npos;) {
    std::size_t end = start + argument.size();
    for (int depth = 1; depth > 0 && end < text.size(); ++end) {
      depth += text[end] == '<' ? 1 : text[end] == '>' ? -1 : 0;
    }
    text.erase(start, end - start);
  }
  return text;
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string text(name);
  if (name.starts_with("_Z") && is_safe_to_demangle(name)) {
    if (char* plain = abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr)) {
      text = plain;
      std::free(plain);
    }
  }
  return text;
}

bool is_demangleable(std::string_view name) { return demangle(name) != name; }

std::string scope_of(std::string_view name) {
  return name.starts_with("_Z") ? mangled_scope(name.substr(2)) : demangled_scope(name);
}

std::string readable(std::string_view name) {
  // Demanglers differ in whether they write "> >" or ">>".
  std::string text = replace_all(replace_all(demangle(name), "> >", ">>"), "> >", ">>");
  for (const char* usual :
       {", std::allocator<", ", std::char_traits<", ", std::hash<", ", std::equal_to<",
        ", std::default_delete<", ", c10::detail::intrusive_target_default_null_type<"}) {
    text = without_argument(std::move(text), usual);
  }
  return replace_all(text, "basic_string<char>", "string");
}

std::string without_abi(std::string_view name) {
  std::string text = replace_all(demangle(name), " ", "");
  for (const char* mark : {"__cxx11::", "__1::", "[abi:cxx11]"}) {
    text = replace_all(text, mark, "");
  }
  return replace_all(text, "basic_string<char,std::char_traits<char>,std::allocator<char>>",
                     "string");
}

bool shows_new_string_abi(std::string_view name) {
  // Not "__gnu_cxx11char_traits".
  return name.contains("__cxx11") || name.contains("B5cxx11") || name.contains("abi:cxx11");
}

std::optional<bool> string_abi_of(std::string_view name) {
  if (shows_new_string_abi(name)) {
    return true;
  }
  const std::string text = replace_all(demangle(name), "string_view", "");
  if (text.contains("std::string") || text.contains("std::basic_string<")) {
    return false;
  }
  return std::nullopt;
}

Owner owner_of(std::string_view name) {
  const std::string scope = scope_of(name) + "::";
  if (starts_with_any(scope, {"c10::cuda::", "at::cuda::", "aoti_torch_cuda_", "THC"})) {
    return Owner::kTorchCuda;
  }
  if (starts_with_any(scope, {"pybind11::detail::type_caster::", "THP"})) {
    return Owner::kTorchPython;
  }
  if (starts_with_any(scope, {"c10::", "c10d::", "at::", "torch::", "caffe2::", "aoti_torch_"}) ||
      is_stable_function(name)) {
    return Owner::kTorch;
  }
  if (is_camel_case(name, "Py") || starts_with_any(name, {"Py_", "_Py"})) {
    return Owner::kPython;
  }
  if (is_camel_case(name, "cuda") || is_camel_case(name, "__cuda")) {
    return Owner::kCudaRuntime;
  }
  if (is_camel_case(name, "cu") || is_camel_case(name, "nvml")) {
    return Owner::kCudaDriver;
  }
  if (starts_with_any(scope, {"std::", "__cxa_", "__cxxabiv1::", "__gnu_cxx::"})) {
    return Owner::kStandardLibrary;
  }
  if (starts_with_any(name, {"__asan_", "__hwasan_", "__lsan_", "__msan_", "__tsan_", "__ubsan_",
                             "__sanitizer_", "__sancov_"})) {
    return Owner::kSanitizer;
  }
  return Owner::kOther;
}

}  // namespace torchext
