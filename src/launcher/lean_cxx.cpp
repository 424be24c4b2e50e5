// GCC and Clang: preprocess, prune, and compile what is left.

#include <algorithm>
#include <cstdio>

#include "bytes/mapped_file.h"
#include "launcher/lean_compile.h"
#include "launcher/precompiled.h"
#include "system/environment.h"
#include "system/files.h"
#include "text/text.h"

namespace torchext {
namespace {

// They want the source's own text or macros, or every inline function, or hide other options.
bool needs_whole_source(const CompileCommand& command) {
  return command.has_option({"@",
                             "-g3",
                             "-MJ",
                             "-ggdb3",
                             "-fdebug-macro",
                             "-fcoverage-mapping",
                             "-fkeep-inline",
                             "-femit-all-decls",
                             "-fmodule",
                             "-save-temps",
                             "-Winvalid-pch",
                             "-include-pch",
                             "-fno-eliminate-unused-debug-types",
                             "-finput-charset",
                             "-fdirectives-only",
                             "-Xpreprocessor",
                             "-Xclang",
                             "-fplugin",
                             "-fno-diagnostics-show-option",
                             "-C",
                             "-Wp,-C",
                             "-traditional"}) ||
         (command.has_option({"-MD", "-MMD"}) &&
          !(command.has_option({"-MF"}) && command.has_option({"-MT", "-MQ"})));
}

Words preprocessing_options(const CompileCommand& command, const std::string& output) {
  Words options = command.options;
  *std::find(options.begin(), options.end(), "-c") = "-E";
  *(std::find(options.begin(), options.end(), "-o") + 1) = output;
  return options;
}

// Without the preprocessor's options and the file names.
Words compiling_options(const CompileCommand& command) {
  const auto with_value =
      split("-D -U -I -isystem -iquote -idirafter -include -imacros -MT -MQ -MF -x", " ");
  Words options;
  for (auto option = command.options.begin(); option < command.options.end(); ++option) {
    const auto known = std::find_if(with_value.begin(), with_value.end(),
                                    [&option](auto name) { return starts_with(*option, name); });
    if (*option == "-c" || *option == "-o" || (known != with_value.end() && *option == *known)) {
      ++option;
    } else if (known == with_value.end() && !starts_with_any(*option, {"-M", "-Wp,"})) {
      options.push_back(*option);
    }
  }
  return options;
}

// Compilers keep some warnings quiet for what a macro or a comment explains, and those are gone.
// GCC translates the word "warning", but not the option in brackets that ends one.
bool has_doubtful_warning(std::string_view output, bool is_clang) {
  for (const auto line : split(output, "\n")) {
    const auto name = after_last(line, "-W");
    if (contains(line, "[") && name.size() < line.size() &&
        (is_clang ? !starts_with_any(name, {"deprecated", "unused-variable", "unused-parameter",
                                            "unused-function", "sign-compare", "return-type"})
                  : starts_with_any(name, {"implicit-fallthrough", "tautological", "misleading",
                                           "address", "duplicated", "logical-op", "pedantic"}))) {
      return true;
    }
  }
  return false;
}

// GCC translates the name of its own such file.
bool is_from_clang(std::string_view preprocessed) {
  return contains(preprocessed.substr(0, 16384), "\n# 1 \"<command line>\" 1");
}

bool uses_sccache(const CompileCommand& command) {
  return contains(join(command.launcher), "sccache");
}

// Any other launcher, such as `env CPATH=...`, may change what the preprocessor sees.
bool only_serves_compiles(const CompileCommand& command) {
  return command.launcher.size() == 1 &&
         starts_with_any(name_of(command.launcher[0]), {"ccache", "sccache", "distcc", "icecc"});
}

ChildResult compile_text(const CompileCommand& command, Words options, std::string_view text,
                         bool is_clang) {
  // sccache does not cache a .ii file.
  const std::string file = command.object + (uses_sccache(command) ? ".lean.cpp" : ".lean.ii");
  if (uses_sccache(command)) {
    options =
        options + (is_clang ? Words{"-undef", "-Wno-unknown-warning-option", "-Wno-gnu-line-marker"}
                            : Words{"-fpreprocessed"});
  }
  if (is_clang) {
    options.emplace_back("-Wno-unused-command-line-argument");
  } else {
    options.insert(options.begin(), kGccCollectsLess);
  }
  ChildResult result =
      write_text(file, text)
          ? run_child(command.with(options + Words{"-c", file, "-o", command.object}))
          : ChildResult{1, ""};
  std::remove(file.c_str());
  result.status = has_doubtful_warning(result.output, is_clang) ? 1 : result.status;
  return result;
}

}  // namespace

bool compiles_elsewhere(const CompileCommand& command) {
  const std::string names =
      concat({join(command.launcher),
              command.launcher.empty() ? "" : environment_variable("CCACHE_PREFIX")});
  return !command.is_cuda &&
         (contains(names, "distcc") || contains(names, "icecc") || uses_sccache(command));
}

std::optional<ChildResult> compile_lean_cxx(const CompileCommand& command, const Need& need) {
  if (needs_whole_source(command)) {
    return std::nullopt;
  }
  const bool is_first_build = !is_file(command.object);
  std::optional<Slot> slot(std::in_place, command.lock_file,
                           compiles_elsewhere(command) ? Need{256} : need);
  const std::string preprocessed = command.object + ".ii";
  const ChildResult preprocessing =
      run_child((only_serves_compiles(command) ? command.compiler : command.with({})) +
                preprocessing_options(command, preprocessed));
  bool is_clang = false;
  std::optional<lean::LeanText> lean;
  if (preprocessing.status == 0) {
    const MappedFile file(preprocessed);
    is_clang = is_from_clang(file.bytes());
    lean = lean::prune(file.bytes(), command.torch_folders,
                       is_clang ? lean::Compiler::kClang : lean::Compiler::kGcc);
  }
  std::remove(preprocessed.c_str());
  if (!lean) {
    return std::nullopt;
  }
  if (compiles_elsewhere(command)) {
    slot.reset();
  }

  const Words options = compiling_options(command);
  const PrecompiledHeaders headers(command, options, *lean);
  const bool uses_headers = !is_clang && headers.exist();
  std::optional<ChildResult> result;
  if (uses_headers) {
    result = compile_text(command, options, headers.text_that_uses_them(), is_clang);
  }
  if (!result || result->status != 0) {
    result = compile_text(command, options, lean->text, is_clang);
    if (result->status == 0 && uses_headers) {
      // They failed where the text does not: damaged, or from before an upgrade of the compiler.
      std::remove(headers.path().c_str());
    }
    if (result->status == 0 && !is_clang) {
      headers.make_later(is_first_build);
    }
  }
  result->output.insert(0, preprocessing.output);
  return result;
}

}  // namespace torchext
