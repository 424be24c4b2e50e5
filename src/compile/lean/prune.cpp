#include "compile/lean/prune.h"

#include <algorithm>

#include "base/text.h"
#include "compile/lean/common_api.h"
#include "compile/lean/positions.h"
#include "compile/lean/pragma.h"
#include "compile/lean/reach.h"
#include "compile/lean/side_effects.h"

namespace torchext::lean {
namespace {

constexpr std::size_t kLargestText = std::size_t{1} << 30U;

// They stand in for dropped text, so that every line keeps its number and every pragma its effect.
void append_line_breaks_and_directives(std::string& out, std::string_view text) {
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    text.remove_prefix(end + 1);
    out += '\n';
    if (const auto line = before(text, "\n");
        line.starts_with("#") && kind_of_pragma(line) != Pragma::kAttached) {
      out += line;
    }
  }
}

// The end of the last whole declaration before the user's first token or pragma.
std::size_t end_of_headers(const Tokens& tokens, const Syntax& syntax) {
  const auto& origins = tokens.origins;
  const auto first_text = std::ranges::lower_bound(tokens.offsets, tokens.first_user_text);
  const Index first = std::min(std::ranges::find(origins, Origin::kUser) - origins.begin(),
                               first_text - tokens.offsets.begin());
  Index end = 0;
  for (Index place = 0; place < first && syntax.next(place) <= first; place = syntax.next(place)) {
    end = syntax[place] == ';' ||
                  (syntax[place] == '{' && syntax.next(place) == first && syntax[first] != ';')
              ? syntax.next(place)
              : end;
  }
  return end == 0 ? 0 : tokens.offsets[end - 1] + 1;
}

std::vector<Index> torchs_units_before(std::size_t end, const Tokens& tokens,
                                       const Outline& outline) {
  std::vector<Index> found;
  for (Index index = 0; index < outline.units.size(); ++index) {
    const Unit& unit = outline.units[index];
    if (unit.origin == Origin::kTorch && tokens.offsets[unit.begin] < end) {
      found.push_back(index);
    }
  }
  return found;
}

}  // namespace

std::optional<LeanText> prune(std::string_view preprocessed, const TorchFolders& torch_folders,
                              Compiler compiler, const Widening& widening) {
  if (preprocessed.size() > kLargestText) {
    return std::nullopt;
  }
  const Tokens tokens = tokenize(preprocessed, torch_folders);
  const Syntax syntax(tokens.ids);
  const auto outline = outline_of(tokens, syntax);
  if (!outline || tokens.has_digraph || tokens.has_unknown_torch_pragma ||
      (tokens.may_have_macro_in_pragma && compiler != Compiler::kNvcc)) {
    return std::nullopt;
  }
  const Declarers declarers = declarers_of(*outline, syntax, tokens.spellings.size());
  const File file{syntax, *outline, declarers};
  const std::size_t headers_end = end_of_headers(tokens, syntax);
  const std::vector<Index> selectable = torchs_units_before(headers_end, tokens, *outline);
  Roots roots = widening.has_common_api ? common_api(tokens, file) : Roots();
  for (std::size_t place = 0; place < std::min(selectable.size(), widening.selection.size());
       ++place) {
    if (widening.selection[place] == kSelected) {
      roots.units.push_back(selectable[place]);
    }
  }
  const std::vector<bool> is_kept = reachable_units(tokens, file, roots);
  if (torch_may_instantiate_side_effects(tokens, file) ||
      asks_for_position(tokens, file, is_kept, compiler == Compiler::kClang)) {
    return std::nullopt;
  }

  LeanText lean;
  lean.whole_headers_size = headers_end;
  for (const Index index : selectable) {
    lean.selection += is_kept[index] ? kSelected : kLeftOut;
  }
  std::size_t copied = 0;
  const auto copy_up_to = [&](std::size_t end) {
    if (copied <= headers_end && headers_end <= end) {
      lean.headers_size = lean.text.size() + headers_end - copied;
    }
    lean.text += preprocessed.substr(copied, end - copied);
  };
  for (Index index = 0; index < is_kept.size();) {
    const Unit& unit = outline->units[index];
    if (is_kept[index]) {
      ++index;
      continue;
    }
    const std::size_t start = tokens.offsets[unit.begin];
    copy_up_to(start);
    copied = tokens.offsets[unit.end - 1] + 1;
    append_line_breaks_and_directives(lean.text, preprocessed.substr(start, copied - start));
    index = unit.after_members;
  }
  copy_up_to(preprocessed.size());
  return lean;
}

}  // namespace torchext::lean
