// Where the dynamic loader looks for a library.
#pragma once

#include <string>
#include <vector>

#include "environment/loader/library.h"

namespace torchext {

// `text` with $ORIGIN replaced by the folder of `owner`, and $LIB and $PLATFORM by this machine's.
std::string expand_origin(std::string_view text, const std::string& owner);

// The folders of the library's RUNPATH or RPATH, with $ORIGIN filled in.
std::vector<std::string> own_search_folders(const Library& library);

std::vector<std::string> environment_search_folders();

// The paths for `name` in the glibc-hwcaps folders of `folder` that suit this processor, best
// first.
std::vector<std::string> hwcaps_candidates(const std::string& folder, std::string_view name);

// The paths that ld.so.cache and the default folders offer for `name`.
std::vector<std::string> system_candidates(std::string_view name);

}  // namespace torchext
