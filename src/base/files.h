// Paths and folders. A missing or unreadable one gives an empty result, not an error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace torchext {

bool is_file(const std::string& path);
bool is_folder(const std::string& path);
std::string absolute_path(const std::string& path);
// With links resolved.
std::string real_path(const std::string& path);
std::string folder_of(std::string_view path);
std::string name_of(std::string_view path);

// A program's path, from PATH if `name` has no folder; `name` if there is none.
std::string program_path(const std::string& name);

// The sorted matches of a shell pattern, below a folder whose own name is taken literally.
std::vector<std::string> matching_paths(const std::string& folder, const std::string& pattern);

// Every file below `folder`, sorted. Links to folders are not followed, nor are the folders
// in `skipped` entered, whether given by name or by path.
std::vector<std::string> files_below(const std::string& folder,
                                     const std::vector<std::string>& skipped);

// The first `most` bytes of a file.
std::string read_text(const std::string& path, std::size_t most = std::size_t{8} << 20U);

void make_folder(const std::string& path);

// Makes the file's folder if need be. The file appears whole or not at all. Returns whether it did.
bool write_text(const std::string& path, std::string_view text, bool executable = false);

// A folder of the per-user cache; empty if the user has no home.
std::string cache_folder(const char* name);

// Changes when the file does: its size and time.
std::string stamp_of(const std::string& path);

// A new temporary folder, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace torchext
