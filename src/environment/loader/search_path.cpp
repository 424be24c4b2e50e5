#include "environment/loader/search_path.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "base/child.h"
#include "base/files.h"
#include "base/text.h"
#include "base/variables.h"

namespace torchext {
namespace {

using Cache = std::multimap<std::string, std::string, std::less<>>;

// glibc's format: a 48-byte header, then 24-byte entries that point at a name and a path.
Cache read_cache() {
  const std::string file = read_text("/etc/ld.so.cache");
  const Bytes cache = Bytes(file).substr(std::min(file.find("glibc-ld.so.cache1.1"), file.size()));
  const auto number = [cache](std::uint64_t offset) {
    return read<std::uint32_t>(cache, offset, "/etc/ld.so.cache");
  };
  Cache paths;
  for (std::uint64_t index = 0; !cache.empty() && index < number(20); ++index) {
    const std::uint64_t entry = 48 + index * 24;
    paths.emplace(string_at(cache, number(entry + 4)), string_at(cache, number(entry + 8)));
  }
  return paths;
}

// They are compiled into the dynamic loader, so ask this program's.
std::vector<std::string> default_folders() {
  void* self = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(self, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  dlinfo(self, RTLD_DI_SERINFO, buffer.data());
  const Dl_serpath* entries = buffer.front().dls_serpath;
  std::vector<std::string> folders;
  folders.reserve(size.dls_cnt);
  for (unsigned index = 0; index < size.dls_cnt; ++index) {
    folders.emplace_back(entries[index].dls_name);
  }
  return folders;
}

// A value that the dynamic loader of this program states about itself, from glibc 2.33 on.
std::string loader_setting(std::string_view name) {
  static const std::string settings = [] {
    Dl_info loader{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader);
    return loader.dli_fname == nullptr ? ""
                                       : run_child({loader.dli_fname, "--list-diagnostics"}).output;
  }();
  const std::string label = concat({"\n", name, "="});
  return ("\n" + settings).contains(label)
             ? replace_all(before(after_last("\n" + settings, label), "\n"), "\"", "")
             : "";
}

// Replaces $NAME and ${NAME}.
std::string with_token(std::string_view text, const std::string& name, std::string_view value) {
  return replace_all(replace_all(text, "${" + name + "}", "$" + name), "$" + name, value);
}

}  // namespace

Words hwcaps_candidates(const std::string& folder, std::string_view name) {
  Words paths;
  if (is_folder(folder + "/glibc-hwcaps")) {
    const std::string levels = loader_setting("dl_hwcaps_subdirs");
    auto active = std::strtoul(loader_setting("dl_hwcaps_subdirs_active").c_str(), nullptr, 16);
    for (const auto level : split(levels, ":")) {
      append(paths, Words(active & 1U, concat({folder, "/glibc-hwcaps/", level, "/", name})));
      active >>= 1U;
    }
  }
  return paths;
}

std::string expand_origin(std::string_view text, const std::string& owner) {
  std::string path(text);
  if (text.contains("LIB") || text.contains("PLATFORM")) {
    const std::string lib = loader_setting("dl_dst_lib");
    const std::string platform = loader_setting("dl_platform");
    path = with_token(path, "LIB", lib.empty() ? "lib64" : lib);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char* from_kernel = reinterpret_cast<const char*>(getauxval(AT_PLATFORM));
    path = with_token(path, "PLATFORM", platform.empty() ? from_kernel : platform.c_str());
  }
  return with_token(path, "ORIGIN", folder_of(owner));
}

std::vector<std::string> own_search_folders(const Library& library) {
  std::vector<std::string> folders;
  for (const auto entry : split(library.dynamic.search_path, ":")) {
    // `import` opens a link as it is, and torch.ops.load_library resolves it first.
    for (const auto* path : {&library.path, &library.real_path}) {
      const std::string folder = expand_origin(entry, *path);
      if (folders.empty() || folders.back() != folder) {
        folders.push_back(folder);
      }
    }
  }
  return folders;
}

std::vector<std::string> environment_search_folders() {
  Words folders;
  for (const auto folder : split(environment_variable("LD_LIBRARY_PATH"), ":;")) {
    folders.push_back(expand_origin(folder, ""));
  }
  return folders;
}

std::vector<std::string> system_candidates(std::string_view name) {
  static const Cache cache = read_cache();
  static const std::vector<std::string> folders = default_folders();
  std::vector<std::string> paths;
  for (auto [entry, end] = cache.equal_range(name); entry != end; ++entry) {
    paths.push_back(entry->second);
  }
  for (const auto& folder : folders) {
    paths.push_back(concat({folder, "/", name}));
  }
  return paths;
}

}  // namespace torchext
