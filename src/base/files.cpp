#include "base/files.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/mapped_file.h"
#include "base/text.h"
#include "base/variables.h"

namespace torchext {

namespace fs = std::filesystem;

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string absolute_path(const std::string& path) {
  // "link/.." is not where the link is.
  std::string absolute =
      path.contains("..") ? real_path(folder_of(path)) + "/" + name_of(path) : path;
  absolute = fs::absolute(absolute).lexically_normal();
  return absolute.size() > 1 && absolute.back() == '/' ? folder_of(absolute) : absolute;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const auto real = fs::canonical(path, error);
  return error ? path : real.string();
}

std::string folder_of(std::string_view path) {
  const auto slash = path.rfind('/');
  return std::string(slash == std::string_view::npos ? "." : path.substr(0, slash + (slash == 0)));
}

std::string name_of(std::string_view path) { return std::string(after_last(path, "/")); }

std::string program_path(const std::string& name) {
  for (const auto folder : split(name.contains("/") ? "" : environment_variable("PATH"), ":")) {
    if (std::string path = concat({folder, "/", name}); access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return name;
}

std::vector<std::string> matching_paths(const std::string& folder, const std::string& pattern) {
  std::string escaped;
  for (const char letter : folder) {
    escaped.append(std::string_view("*?[\\{").contains({&letter, 1}) ? "\\" : "") += letter;
  }
  glob_t found{};
  glob((escaped + "/" + pattern).c_str(), GLOB_BRACE, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::vector<std::string> files_below(const std::string& folder,
                                     const std::vector<std::string>& skipped) {
  std::vector<std::string> files;
  for (std::vector<std::string> pending{folder}; !pending.empty();) {
    std::error_code ignored;
    fs::directory_iterator entries(pending.back(), ignored);
    pending.pop_back();
    for (const auto& entry : entries) {
      const std::string& path = entry.path().native();
      if (entry.is_symlink(ignored) || !entry.is_directory(ignored)) {
        files.push_back(path);
      } else if (!std::ranges::any_of(skipped, [&path](const std::string& name) {
                   return name == path || name == after_last(path, "/");
                 })) {
        pending.push_back(path);
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

std::string read_text(const std::string& path, std::size_t most) {
  try {
    return std::string(MappedFile(path).bytes().substr(0, most));
  } catch (const BadInput&) {
    return "";
  }
}

void make_folder(const std::string& path) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
}

bool write_text(const std::string& path, std::string_view text, bool executable) {
  make_folder(folder_of(path));
  const std::string draft = path + "." + std::to_string(getpid());
  const int file =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, executable ? 0777 : 0666);
  const bool is_written =
      file >= 0 && write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size());
  if (close(file) == 0 && is_written && std::rename(draft.c_str(), path.c_str()) == 0) {
    return true;
  }
  std::remove(draft.c_str());
  return false;
}

std::string cache_folder(const char* name) {
  if (const auto root = environment_variable("XDG_CACHE_HOME"); root.starts_with("/")) {
    return concat({root, "/torchextension/", name});
  }
  const auto home = environment_variable("HOME");
  return home.starts_with("/") ? concat({home, "/.cache/torchextension/", name}) : "";
}

std::string stamp_of(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return std::to_string(status.st_size) + " " + std::to_string(status.st_mtime);
}

ScratchFolder::ScratchFolder()
    : path_(fs::absolute(fs::temp_directory_path()) / "torchext-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw BadInput("cannot create " + path_ + ": " + std::strerror(errno));
  }
  path_ = real_path(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace torchext
