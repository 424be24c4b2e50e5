// The size limit of the cache of precompiled headers.
#pragma once

#include <string>

namespace torchext {

std::size_t cache_limit_in_bytes();

// Removes the files that were used longest ago, until the rest fit the limit.
void trim_cache(const std::string& folder);

}  // namespace torchext
