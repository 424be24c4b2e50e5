#include "compile/lean_compile.h"

#include <cstdio>

#include "base/files.h"
#include "base/mapped_file.h"
#include "base/variables.h"
#include "compile/cache/precompiled.h"
#include "compile/toolchain/toolchain.h"

namespace torchext {
namespace {

// With -E, the compiler would choose another depfile or rule name than it does with -c.
bool has_implicit_depfile(const CompileCommand& command) {
  return !command.values_of("-MD").empty() &&
         (command.values_of("-MF").empty() || command.values_of("-MT").empty());
}

// GCC translates the word "warning", but not the option in brackets that ends one.
bool has_doubtful_warning(std::string_view output, const HostCompiler& compiler) {
  for (const auto line : split(output, "\n")) {
    const auto name = after_last(line, "-W");
    if (contains(line, "[") && name.size() < line.size() && compiler.may_be_false_warning(name)) {
      return true;
    }
  }
  return false;
}

bool uses_sccache(const CompileCommand& command) {
  return contains(join(command.launcher), "sccache");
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

ChildResult compile_text(const CompileCommand& command, const HostCompiler& compiler, Words options,
                         std::string_view text) {
  // sccache does not cache a .ii file.
  const std::string file = command.object + (uses_sccache(command) ? ".lean.cpp" : ".lean.ii");
  options = compiler.lean_options(options, uses_sccache(command));
  ChildResult result =
      write_text(file, text)
          ? run_child(command.with(options + Words{"-c", file, "-o", command.object}))
          : ChildResult{1, ""};
  std::remove(file.c_str());
  result.status = has_doubtful_warning(result.output, compiler) ? 1 : result.status;
  return result;
}

}  // namespace

bool refuses_standard(const ChildResult& result) {
  return result.status != 0 && contains(result.output, "or later compatible compiler is required");
}

bool compiles_elsewhere(const CompileCommand& command) {
  const std::string names =
      concat({join(command.launcher),
              command.launcher.empty() ? "" : environment_variable("CCACHE_PREFIX")});
  return !command.is_cuda &&
         (contains(names, "distcc") || contains(names, "icecc") || uses_sccache(command));
}

std::optional<ChildResult> compile_lean_cxx(const CompileCommand& command, const Need& need) {
  if (has_implicit_depfile(command)) {
    return std::nullopt;
  }
  const bool is_first_build = !is_file(command.object);
  std::optional<Slot> slot(std::in_place, command.lock_file,
                           compiles_elsewhere(command) ? Need{256} : need);
  const std::string preprocessed = command.object + ".ii";
  const ChildResult preprocessing = preprocess(command, preprocessed);
  const HostCompiler* compiler = &kGcc;
  std::optional<lean::LeanText> lean;
  if (preprocessing.status == 0) {
    const MappedFile file(preprocessed);
    compiler = is_preprocessed_by_clang(file.bytes()) ? &kClang : &kGcc;
    lean = lean::prune(file.bytes(), command.torch_folders, compiler->kind);
  }
  std::remove(preprocessed.c_str());
  if (!lean) {
    return refuses_standard(preprocessing) ? std::optional(preprocessing) : std::nullopt;
  }
  if (compiles_elsewhere(command)) {
    slot.reset();
  }

  const Words options = words_of(command.options, [](const Option& option) {
    return option.effect != Effect::kPreprocessing;
  });
  const PrecompiledHeaders headers(command, options, *lean, compiler == &kGcc);
  const bool uses_headers = headers.exist();
  std::optional<ChildResult> result;
  if (uses_headers) {
    result = compile_text(command, *compiler, options, headers.text_that_uses_them());
  }
  if (!result || result->status != 0) {
    result = compile_text(command, *compiler, options, lean->text);
    if (result->status == 0 && uses_headers) {
      // Only the precompiled headers failed, so they are damaged or from an older compiler.
      std::remove(headers.path().c_str());
    }
    if (result->status == 0) {
      headers.make_later(is_first_build);
    }
  }
  result->output.insert(0, preprocessing.output);
  return result;
}

}  // namespace torchext
