#include "launcher/command.h"

#include <algorithm>

#include "bytes/view.h"
#include "system/files.h"
#include "text/release.h"
#include "text/text.h"

namespace torchext {
namespace {

// The build folder's name would keep a compiler cache from serving another folder.
void drop_unused_prefix_maps(Words& options, const Words& option_files) {
  std::string paths;
  for (const auto& option : options) {
    paths += contains(option, "-fmacro-prefix-map=") ? "" : option + "/\n";
  }
  for (const auto& file : option_files) {
    paths += read_text(file);
  }
  const auto is_unused = [&paths](const std::string& option) {
    const auto folder = before(after_last(option, "-fmacro-prefix-map="), "/=");
    return contains(option, "-fmacro-prefix-map=/") && contains(option, "/=") &&
           !contains(paths, folder);
  };
  options.erase(std::remove_if(options.begin(), options.end(), is_unused), options.end());
}

// CMake 3.25 puts its own -std after the user's options, whose conditions it cannot all tell.
void drop_overridden_standard(Words& options, const std::string& default_standard) {
  std::size_t standards = 0;
  auto ours = options.end();
  for (auto option = options.begin(); option < options.end(); ++option) {
    if (*option == "-Xcompiler" || *option == "--compiler-options") {
      ++option;
    } else if (starts_with_any(*option + "=", {"-std=", "--std="})) {
      ++standards;
      ours = *option == default_standard ? option : ours;
    }
  }
  if (ours != options.end() && standards > 1) {
    options.erase(ours);
  }
}

}  // namespace

CompileCommand::CompileCommand(const Words& arguments) {
  auto word = arguments.begin();
  std::size_t launcher_size = 0;
  std::string default_standard;
  for (; word != arguments.end() && *word != "--"; ++word) {
    is_cuda = is_cuda || *word == "--cuda";
    may_be_lean = may_be_lean || *word == "--lean";
    const std::string value = word->substr(word->find('=') + 1);
    if (starts_with(*word, "--lock=")) {
      lock_file = value;
    } else if (starts_with(*word, "--launcher-words=")) {
      launcher_size = release_of(value).first;
    } else if (starts_with(*word, "--torch-headers=")) {
      torch_folders.push_back(value);
    } else if (starts_with(*word, "--cxx11-abi=")) {
      cxx11_abi = value;
    } else if (starts_with(*word, "--default-standard=")) {
      default_standard = "-std=" + value;
    }
  }
  if (static_cast<std::size_t>(arguments.end() - word) < launcher_size + 2) {
    throw BadInput("launch takes settings, --, and a compile command");
  }
  const auto first = word + 1 + static_cast<std::ptrdiff_t>(launcher_size);
  const auto first_option = std::find_if(first + 1, arguments.end(), [](const std::string& text) {
    return starts_with_any(text, {"-", "@"});
  });
  launcher.assign(word + 1, first_option - 1);  // CXX may be "ccache g++"
  compiler.assign(first_option - 1, first_option);
  options.assign(first_option, arguments.end());
  drop_overridden_standard(options, default_standard);

  const auto after = [this](const char* name) {
    const auto place = std::find(options.begin(), options.end(), name);
    return place == options.end() || place + 1 == options.end() ? "" : *(place + 1);
  };
  source = after(has_option({"-dc"}) && after("-c").empty() ? "-dc" : "-c");
  object = after("-o");
  if (!launcher.empty()) {
    drop_unused_prefix_maps(options, values_of("--options-file"));
  }
}

bool CompileCommand::has_option(std::initializer_list<std::string_view> starts) const {
  return std::any_of(options.begin(), options.end(), [starts](const std::string& option) {
    return starts_with_any(option, starts);
  });
}

Words CompileCommand::values_of(std::string_view name) const {
  Words values;
  for (auto option = options.begin(); option != options.end(); ++option) {
    if (*option == name && option + 1 != options.end()) {
      values.push_back(*++option);
    } else if (starts_with(*option, name)) {
      values.push_back(option->substr(name.size() + ((*option)[name.size()] == '=' ? 1 : 0)));
    }
  }
  return values;
}

Words CompileCommand::host_options() const {
  Words all;
  for (auto option = options.begin(); option != options.end(); ++option) {
    if (!is_cuda || !starts_with_any(*option, {"-Xcompiler", "--compiler-options"})) {
      all.push_back(*option);
      continue;
    }
    const std::size_t equals = option->find('=');
    const bool is_apart = equals == std::string::npos && option + 1 != options.end();
    const std::string list = is_apart ? *++option : option->substr(equals + 1);
    for (const auto part : split(list, ", \"'")) {
      all.emplace_back(part);
    }
  }
  return all;
}

Words CompileCommand::with(const Words& other_options) const {
  return launcher + compiler + other_options;
}

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string key_of(std::string_view description) {
  return std::to_string(std::hash<std::string_view>()(description));
}

}  // namespace torchext
