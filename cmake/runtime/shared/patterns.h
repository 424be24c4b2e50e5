// The headers in this folder are compiled into users' libraries and into the tool, so that both
// give the same answers. They keep to C++14, throw nothing, and export no symbol.
#pragma once

#include <regex.h>

#include <string>

#include "rules.h"

namespace {
namespace shared {

// Whether the extended regular expression matches. If so, `group` gets its first group.
inline bool search(const std::string& text, const char* pattern, std::string* group = nullptr,
                   int flags = 0) {
  regex_t expression;
  regmatch_t groups[2];
  regcomp(&expression, pattern, REG_EXTENDED | flags);
  const bool found = regexec(&expression, text.c_str(), 2, groups, 0) == 0;
  regfree(&expression);
  if (found && group != nullptr) {
    *group = std::string(text.begin() + groups[1].rm_so, text.begin() + groups[1].rm_eo);
  }
  return found;
}

// Whether `list`, which is a value of TORCH_EXTENSION_ALLOW or null, names the code.
inline bool is_allowed(const char* list, const std::string& code) {
  std::string pattern = TORCHEXT_ALLOW_PATTERN;
  pattern.replace(pattern.find("CODE"), 4, code);
  return list != nullptr && search(list, pattern.c_str(), nullptr, REG_ICASE);
}

}  // namespace shared
}  // namespace
