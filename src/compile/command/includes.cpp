#include "compile/command/includes.h"

#include <algorithm>
#include <set>

#include "base/files.h"

namespace torchext {
namespace {

constexpr std::size_t kMostFilesRead = 300;

bool is_heavy_header(std::string_view name) {
  return starts_with_any(name, {"ATen/", "c10/", "torch/", "pybind11/", "THC/"}) &&
         !starts_with_any(name, {"torch/version.h", "torch/headeronly/", "torch/csrc/stable/",
                                 "torch/csrc/inductor/aoti_torch/"});
}

Words include_folders(const CompileCommand& command) {
  CompileCommand whole = command;
  for (const auto& file : command.values_of("--options-file")) {
    const std::string text = read_text(file);
    const auto words = split(text, " \"\n");
    const Options more = parse_options({words.begin(), words.end()}, command.is_cuda);
    append(whole.options, more);
  }
  Words folders = whole.values_of("-iquote") + whole.values_of("-I") + whole.values_of("-isystem");
  const auto is_toolkits = [](const std::string& folder) {
    return is_file(folder + "/cuda_runtime.h") || folder.ends_with("/cccl");
  };
  std::erase_if(folders, is_toolkits);
  return folders;
}

}  // namespace

bool may_include_torch(const CompileCommand& command) {
  const Words folders = include_folders(command);
  Words files = Words{command.source} + command.values_of("-include");
  std::set<std::string, std::less<>> seen;
  for (std::size_t next = 0; next < std::min(files.size(), kMostFilesRead); ++next) {
    const std::string text =
        is_heavy_header(files[next]) ? "#include <torch/>" : read_text(files[next]);
    for (const auto line : split(text, "\r\n")) {
      const auto words = line.contains("include") && line.contains("#")
                             ? split(line, "# \t<>\"\xEF\xBB\xBF")
                             : std::vector<std::string_view>();
      if (words.size() < 2 || words[0] != "include" || !seen.emplace(words[1]).second) {
        continue;
      }
      if (is_heavy_header(words[1]) || line.find_first_of("<\"") == std::string_view::npos) {
        return true;
      }
      for (const auto& folder : Words{folder_of(files[next])} + folders) {
        if (std::string path = concat({words[1].starts_with("/") ? "" : folder, "/", words[1]});
            is_file(path)) {
          files.push_back(std::move(path));
          break;
        }
      }
    }
  }
  return false;
}

}  // namespace torchext
