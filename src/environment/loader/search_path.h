// Where the dynamic loader looks for a library.
#pragma once

#include <string>
#include <vector>

#include "environment/loader/library.h"

namespace torchext {

// `text` with $ORIGIN replaced by the folder of `owner`.
std::string expand_origin(std::string_view text, const std::string& owner);

// The folders of the library's RUNPATH or RPATH, with $ORIGIN filled in.
std::vector<std::string> own_search_folders(const Library& library);

std::vector<std::string> environment_search_folders();

// The paths that ld.so.cache and the default folders offer for `name`.
std::vector<std::string> system_candidates(std::string_view name);

}  // namespace torchext
