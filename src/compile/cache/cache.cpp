#include "compile/cache/cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "base/files.h"
#include "base/release.h"
#include "base/text.h"
#include "base/variables.h"

namespace torchext {

std::size_t cache_limit_in_bytes() {
  const auto setting = environment_variable("TORCH_EXTENSION_CACHE_MB");
  return std::size_t{setting.empty() ? 2048 : release_of(setting).first} << 20U;
}

void trim_cache(const std::string& folder) {
  std::vector<std::tuple<time_t, std::size_t, std::string>> files;
  for (const auto& path : matching_paths(folder, "*")) {
    if (struct stat status{}; stat(path.c_str(), &status) == 0) {
      files.emplace_back(status.st_mtime, status.st_size, path);
    }
  }
  std::ranges::sort(files, std::greater());
  std::size_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += size;
    if (total > cache_limit_in_bytes()) {
      std::remove(path.c_str());
    }
  }
}

}  // namespace torchext
