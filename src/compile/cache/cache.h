// The per-user cache. Deleting it at any time is safe.
#pragma once

#include <string>

namespace torchext {

// A folder in it; empty if the user has no home.
std::string cache_folder(const char* name);

std::size_t cache_limit_in_bytes();

// Removes the files that were used longest ago, until the rest fit the limit.
void trim_cache(const std::string& folder);

}  // namespace torchext
