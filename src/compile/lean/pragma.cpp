#include "compile/lean/pragma.h"

#include <algorithm>

#include "base/text.h"

namespace torchext::lean {
namespace {

std::string_view body_of(std::string_view line) {
  return line.substr(std::min(std::string_view("#pragma ").size(), line.size()));
}

bool changes_no_code(std::string_view body) {
  return starts_with_any(body, {"GCC diagnostic", "clang diagnostic", "nv_diag", "diag_", "message",
                                "warning", "region", "endregion"});
}

}  // namespace

Pragma kind_of_pragma(std::string_view line) {
  const auto body = body_of(line);
  if (changes_no_code(body) ||
      starts_with_any(body, {"GCC visibility", "GCC push_options", "GCC pop_options", "GCC target",
                             "GCC optimize", "pack", "push_macro", "pop_macro"})) {
    return Pragma::kSetsState;
  }
  return starts_with_any(
             body, {"unroll", "nounroll", "omp parallel", "omp for", "omp simd", "omp critical",
                    "omp atomic", "omp barrier", "GCC unroll", "GCC ivdep", "clang loop",
                    "nv_exec_check_disable", "hd_warning_disable"})
             ? Pragma::kAttached
             : Pragma::kUnknown;
}

std::vector<std::string_view> names_in_pragma(std::string_view line) {
  std::vector<std::string_view> names;
  for (auto rest = body_of(line); !rest.empty();) {
    std::size_t size = std::ranges::find_if_not(rest, is_identifier_letter) - rest.begin();
    if (rest[0] == '"') {
      size = before(rest.substr(1), "\"").size() + 2;
    } else if (size != 0 && !is_digit(rest[0])) {
      names.push_back(rest.substr(0, size));
    }
    rest.remove_prefix(std::clamp<std::size_t>(size, 1, rest.size()));
  }
  return names;
}

bool may_hold_macro(std::string_view line) {
  constexpr std::string_view kPragmasOwnWords =
      " GCC clang STDC unroll nounroll ivdep loop vectorize interleave distribute unroll_count "
      "vectorize_width interleave_count enable disable full assume_safety pack push pop visibility "
      "default hidden push_options pop_options target optimize push_macro pop_macro FP_CONTRACT "
      "FENV_ACCESS ON OFF nv_exec_check_disable hd_warning_disable ";
  const auto names = names_in_pragma(line);
  // Both compilers expand OpenMP's macros while they preprocess.
  return !changes_no_code(body_of(line)) && !body_of(line).starts_with("omp ") &&
         std::ranges::any_of(names, [&](std::string_view name) {
           return !kPragmasOwnWords.contains(concat({" ", name, " "}));
         });
}

}  // namespace torchext::lean
