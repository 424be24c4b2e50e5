// nvcc behind a compiler cache.
//
// A cache keys a compile by `nvcc -E`, which shows the text of one architecture alone. After an
// edit under `#ifndef __CUDA_ARCH__` it would serve the old object. So the key is made here, from
// every pass. It names no folder that the object does not, and so hits from another environment.

#include "base/files.h"
#include "base/hash.h"
#include "base/mapped_file.h"
#include "base/variables.h"
#include "compile/cache/ccache.h"
#include "compile/toolchain/toolchain.h"

namespace torchext::nvcc {
namespace {

constexpr std::string_view kPrefixMap = "-fmacro-prefix-map=";

bool uses_cache(const CompileCommand& command) {
  // A link that is named nvcc may lead to ccache.
  return join(command.launcher).contains("cache") ||
         name_of(real_path(program_path(command.compiler.front()))).contains("cache");
}

// The one option of an -Xcompiler that holds only one; else nothing.
std::string_view sole_host_option(const Option& option) {
  const std::string_view value = option.value;
  const bool is_quoted =
      value.size() > 2 && value.find('"', 1) == value.size() - 1 && value[0] == '"';
  return option.name != "-Xcompiler"                             ? ""
         : is_quoted                                             ? value.substr(1, value.size() - 2)
         : value.find_first_of(", \"") == std::string_view::npos ? value
                                                                 : "";
}

// The preprocessed text shows all that such an option does.
bool only_affects_preprocessing(const Option& option) {
  return (option.effect == Effect::kPreprocessing && option.words[0] != "-dc") ||
         starts_with_any(sole_host_option(option), {kPrefixMap, "-idirafter"});
}

// Preprocessed text whose line markers name the files as __FILE__ does.
std::string with_files_mapped(std::string_view text, const Options& options) {
  std::vector<std::string_view> maps;  // The last that fits wins.
  for (const Option& option : options) {
    if (const auto map = sole_host_option(option); map.starts_with(kPrefixMap)) {
      maps.insert(maps.begin(), map.substr(kPrefixMap.size()));
    }
  }
  std::string mapped;
  for (std::size_t marker = 0; !text.empty(); marker = std::min(text.find("\n# "), text.size())) {
    const std::size_t path = std::min(text.find('"', marker), text.size() - 1) + 1;
    mapped += text.substr(0, path);
    text.remove_prefix(path);
    for (const auto map : maps) {
      if (const auto folder = map.substr(0, map.rfind('=')); text.starts_with(folder)) {
        mapped += after_last(map, "=");
        text.remove_prefix(folder.size());
        break;
      }
    }
  }
  return mapped;
}

std::string identity_of(const std::string& program) {
  return read_text(program_path(program)) + run_child({program, "--version"}).output;
}

// Leaves the text of each pass in `folder`, and writes the depfile.
ChildResult run_passes(const CompileCommand& command, const Words& launcher,
                       const std::string& folder) {
  Words words = launcher + command.compiler + words_of(command.options, [](const Option& option) {
                  return option.name != "-c" && option.name != "-o" && option.name != "-MD" &&
                         option.effect != Effect::kWholeSource;
                });
  const Words all = command.whole();
  append(words, Words(std::ranges::contains(all, "-dc") ? 1 : 0, "-rdc=true"));
  append(words, Words(command.values_of("-MF").empty() ? 1 : 0, "-o=" + folder + "/depfile"));
  return run_child(words + Words{std::ranges::contains(all, "-MMD") ? "-MM" : "-M", "--keep",
                                 "--keep-dir", folder, command.source});
}

// Empty if the texts in `folder` do not show all that is compiled.
std::string hash_passes(const std::string& folder, const Options& maps) {
  std::string hashes;
  for (const auto& path : matching_paths(folder, "*.ii")) {
    const MappedFile file(path);
    const std::string hash = content_hash(with_files_mapped(file.bytes(), maps));
    if (hash.empty() || file.bytes().contains(".incbin")) {
      return "";
    }
    hashes += hash;
  }
  return hashes;
}

// Empty if it cannot be made.
std::string key_of(const CompileCommand& command, const std::string& folder, bool is_lean) {
  Words settings{TORCHEXT_VERSION, is_lean ? "lean" : "whole", users_flags()};
  for (const char* name : {"NVCC_PREPEND_FLAGS", "PTXAS_FLAGS", "CUDAFE_FLAGS"}) {
    settings.emplace_back(environment_variable(name));
  }
  for (const auto& file : command.values_of("--options-file")) {
    if (!is_file(file)) {
      return "";
    }
    settings.push_back(read_text(file));
  }
  // Further files of options are not followed.
  if (join(settings).contains("-optf") || join(settings).contains("--options-file") ||
      std::ranges::any_of(settings + command.host_options(), [](const std::string& text) {
        return text.starts_with("@") || text.contains(" @") || text.contains("=@");
      })) {
    return "";
  }
  const std::string flags = join(settings + command.host_options());
  const bool records_paths =
      std::ranges::any_of(split(flags, " ,=\"\n"), [](std::string_view word) {
        return starts_with_any(word, {"-g", "-G", "--debug", "--device-debug", "-lineinfo",
                                      "--generate-line-info", "--coverage", "-fprofile",
                                      "-fsanitize", "-flto", "-ffile-prefix-map"}) &&
               word != "-gencode";
      });
  const std::string passes = hash_passes(folder, records_paths ? Options() : command.options);
  append(settings, words_of(command.options, [=](const Option& option) {
           return records_paths || !(only_affects_preprocessing(option) || option.name == "-ccbin");
         }));
  settings.push_back(records_paths ? real_path(".") : "");
  return passes.empty() ? ""
                        : content_hash(concat({join(settings, "\n"), passes,
                                               identity_of(command.compiler.front()),
                                               identity_of(host_compiler_of(command))}));
}

// Whether the object is the compile's only result, and the key covers all that decides it.
bool is_self_contained(const CompileCommand& command) {
  const std::string flags = join(command.host_options());
  return !command.has(Effect::kWholeSource) && !command.has_implicit_depfile() &&
         !std::ranges::any_of(
             std::initializer_list<std::string_view>{"=native", " native", "coverage", "-fprofile",
                                                     "-gsplit-dwarf", "-dependenc"},
             [&](std::string_view part) { return flags.contains(part); });
}

}  // namespace

std::optional<ChildResult> compile(const CompileCommand& command, bool is_lean) {
  const auto options = is_lean ? options_for_stand_in(command, is_lean) : command.own_options();
  if (!options || !uses_cache(command)) {
    return options ? std::optional(run_child(command.with(*options))) : std::nullopt;
  }
  const bool is_only_store = is_local_ccache(command.launcher) && is_self_contained(command);
  const ScratchFolder passes;
  const ChildResult preprocessing =
      run_passes(command, is_only_store ? Words() : command.launcher, passes.path());
  const std::string key = preprocessing.status == 0 ? key_of(command, passes.path(), is_lean) : "";
  if (key.empty()) {
    return run_child(command.compiler + *options);
  }
  // The very texts that were hashed are compiled, so an edit meanwhile cannot get under their key.
  if (const auto from_texts =
          is_only_store ? options_for_stand_in(command, is_lean, passes.path()) : std::nullopt) {
    ChildResult result =
        run_on_miss(command.launcher[0], key, command.object, command.compiler + *from_texts);
    result.output.insert(0, preprocessing.output);
    return result;
  }
  // Caches hash the linker's options, and nvcc ignores them in a compile.
  return run_child(command.with(*options + Words{"-Xlinker", key}));
}

}  // namespace torchext::nvcc
