#include "compile/lean_compile.h"

#include <cstdio>

#include "base/files.h"
#include "base/mapped_file.h"
#include "base/variables.h"
#include "compile/cache/ccache.h"
#include "compile/cache/header_text.h"
#include "compile/cache/precompiled.h"
#include "compile/toolchain/toolchain.h"

namespace torchext {
namespace {

// GCC translates the word "warning", but not the option in brackets that ends one.
bool has_doubtful_warning(std::string_view output, const HostCompiler& compiler) {
  for (const auto line : split(output, "\n")) {
    const auto name = after_last(line, "-W");
    if (line.contains("[") && name.size() < line.size() && compiler.may_be_false_warning(name)) {
      return true;
    }
  }
  return false;
}

bool uses_sccache(const CompileCommand& command) {
  return join(command.launcher).contains("sccache");
}

// Any other launcher, such as `env CPATH=...`, may change what the preprocessor sees.
bool only_serves_compiles(const CompileCommand& command) {
  return command.launcher.size() == 1 &&
         starts_with_any(name_of(command.launcher[0]), {"ccache", "sccache", "distcc", "icecc"});
}

ChildResult preprocess(const CompileCommand& command, const std::string& output) {
  const Words options = words_of(command.options, [](const Option& option) {
    return option.name != "-c" && option.name != "-o";
  });
  return run_child((only_serves_compiles(command) ? command.compiler : command.with({})) + options +
                   Words{"-o", output, "-E", command.source});
}

// With the precompiled header at `precompiled`, unless that is empty.
ChildResult compile_text(const CompileCommand& command, const HostCompiler& compiler,
                         const Words& options, const lean::LeanText& lean,
                         const std::string& precompiled) {
  // sccache does not cache a .ii file.
  const std::string file = command.object + (uses_sccache(command) ? ".lean.cpp" : ".lean.ii");
  const std::string rest = command.object + ".rest.ii";
  const auto compile_of = [&](const std::string& source) {
    return command.compiler + compiler.lean_options(options, uses_sccache(command)) +
           Words{"-c", source, "-o", command.object};
  };
  // ccache cannot read a precompiled header, so it looks up the text that has none.
  const bool needs_file = precompiled.empty() || !command.launcher.empty();
  const bool is_written =
      (!needs_file || write_text(file, lean.text)) &&
      (precompiled.empty() || write_text(rest, text_that_uses(precompiled, lean)));
  ChildResult result = !is_written           ? ChildResult{1, ""}
                       : precompiled.empty() ? run_child(command.launcher + compile_of(file))
                       : needs_file
                           ? run_on_miss(command.launcher + compile_of(file), compile_of(rest))
                           : run_child(compile_of(rest));
  std::remove(file.c_str());
  std::remove(rest.c_str());
  result.status = has_doubtful_warning(result.output, compiler) ? 1 : result.status;
  return result;
}

ChildResult compile_pruned(const CompileCommand& command, const HostCompiler& compiler,
                           std::string_view preprocessed, const lean::LeanText& lean) {
  const bool is_first_build = !is_file(command.object);
  const Words options = words_of(command.options, [](const Option& option) {
    return option.effect != Effect::kPreprocessing;
  });
  // Other caches, and farms, cannot read a precompiled header.
  if (&compiler != &kGcc || !(command.launcher.empty() || is_local_ccache(command.launcher))) {
    return compile_text(command, compiler, options, lean, "");
  }
  PrecompiledHeaders headers(command, options, preprocessed, lean);
  const std::string precompiled = headers.find();
  if (!precompiled.empty()) {
    if (auto result = compile_text(command, compiler, options, lean, precompiled);
        result.status == 0) {
      return result;
    }
  }
  ChildResult result = compile_text(command, compiler, options, lean, "");
  if (result.status == 0) {
    // If only the precompiled header failed, it is damaged or from an older compiler.
    std::remove(precompiled.c_str());
    headers.make_later(is_first_build);
  }
  return result;
}

}  // namespace

bool refuses_standard(const ChildResult& result) {
  return result.status != 0 && result.output.contains("or later compatible compiler is required");
}

bool compiles_elsewhere(const CompileCommand& command) {
  const std::string names =
      concat({join(command.launcher),
              command.launcher.empty() ? "" : environment_variable("CCACHE_PREFIX")});
  return !command.is_cuda &&
         (names.contains("distcc") || names.contains("icecc") || uses_sccache(command));
}

std::optional<ChildResult> compile_lean_cxx(const CompileCommand& command, const Need& need) {
  if (command.has_implicit_depfile()) {
    return std::nullopt;
  }
  std::optional<Slot> slot(std::in_place, command.lock_file,
                           compiles_elsewhere(command) ? Need{256} : need);
  const std::string path = command.object + ".ii";
  const ChildResult preprocessing = preprocess(command, path);
  std::optional<MappedFile> preprocessed;
  if (preprocessing.status == 0) {
    preprocessed.emplace(path);
  }
  std::remove(path.c_str());
  if (!preprocessed) {
    return refuses_standard(preprocessing) ? std::optional(preprocessing) : std::nullopt;
  }
  const HostCompiler& compiler = is_preprocessed_by_clang(preprocessed->bytes()) ? kClang : kGcc;
  const auto lean = lean::prune(preprocessed->bytes(), command.torch_folders, compiler.kind);
  if (!lean) {
    return std::nullopt;
  }
  if (compiles_elsewhere(command)) {
    slot.reset();
  }
  ChildResult result = compile_pruned(command, compiler, preprocessed->bytes(), *lean);
  result.output.insert(0, preprocessing.output);
  return result;
}

}  // namespace torchext
