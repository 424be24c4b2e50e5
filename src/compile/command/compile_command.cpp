#include "compile/command/compile_command.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/files.h"

namespace torchext {
namespace {

// An unused -fmacro-prefix-map names the build folder, which prevents cache hits from another.
void drop_unused_prefix_maps(Options& options, const Words& option_files) {
  constexpr std::string_view kMap = "-fmacro-prefix-map=";
  const auto is_no_map = [=](const Option& option) { return !option.words.back().contains(kMap); };
  std::string paths = join(words_of(options, is_no_map), "/\n");
  for (const auto& file : option_files) {
    paths += read_text(file);
  }
  const auto is_unused = [&](const Option& option) {
    const auto map = after_last(option.words.back(), kMap);
    return !is_no_map(option) && map.starts_with("/") && map.contains("/=") &&
           !paths.contains(before(map, "/="));
  };
  std::erase_if(options, is_unused);
}

}  // namespace

CompileCommand::CompileCommand(const CompileSettings& settings, const Words& words)
    : CompileSettings(settings) {
  if (words.size() <= launcher_size) {
    throw BadInput("launch takes settings, --, and a compile command");
  }
  const auto first_option =
      std::find_if(words.begin() + static_cast<std::ptrdiff_t>(launcher_size) + 1, words.end(),
                   [](const std::string& word) { return starts_with_any(word, {"-", "@"}); });
  launcher.assign(words.begin(), first_option - 1);  // CXX may be "ccache g++"
  compiler.assign(first_option - 1, first_option);
  options = parse_options({first_option, words.end()}, is_cuda);
  source = (Words{""} + values_of("-c")).back();
  object = (Words{""} + values_of("-o")).back();
  if (!launcher.empty()) {
    drop_unused_prefix_maps(options, values_of("--options-file"));
  }
}

bool CompileCommand::has(Effect effect) const {
  return std::ranges::any_of(options,
                             [effect](const Option& option) { return option.effect == effect; });
}

Words CompileCommand::values_of(std::string_view name) const {
  Words values;
  for (const Option& option : options) {
    if (option.name == name) {
      values.push_back(option.value);
    }
  }
  return values;
}

Words CompileCommand::host_options() const {
  Words all;
  for (const Option& option : options) {
    const auto parts = split(option.value, ", \"'");
    all = std::move(all) + (option.name == "-Xcompiler" ? Words(parts.begin(), parts.end())
                                                        : Words{join(option.words)});
  }
  return all;
}

bool CompileCommand::is_debug_build() const {
  bool has_types = false;
  bool is_optimised = false;
  for (const auto& option : host_options()) {
    if (option == "-g0" || option == "-g1") {
      has_types = false;
    } else if (option == "-g" || option == "-G" || option == "--debug" ||
               starts_with_any(option,
                               {"-g2", "-g3", "-ggdb", "-gdwarf", "-glldb", "--device-debug"})) {
      has_types = true;
    } else if (starts_with_any(option, {"-O", "--optimize"})) {
      is_optimised = option != "-O0" && option != "-Og";
    }
  }
  return has_types && !is_optimised;
}

}  // namespace torchext
