#include "compile/lean/common_api.h"

#include "base/text.h"

namespace torchext::lean {
namespace {

constexpr std::string_view kNamespaces = "at c10 torch detail impl";
// These have a `detail` and namesakes of torch's operators too, which cost seconds to compile.
constexpr std::string_view kCostlyNamespaces = "pybind11 nn jit data";
// Besides the operators and constants, all members of these classes count.
constexpr std::string_view kWholeClasses =
    "Tensor TensorBase TensorOptions Scalar Device ArrayRef TensorAccessor Library";
// What torch's macros expand to, and some helpers.
constexpr std::string_view kOtherNames =
    "torchCheckFail torchCheckMsgImpl torchInternalAssertFail CompileTimeEmptyString str warn "
    "Warning UserWarning Error ValueError TypeError IndexError NotImplementedError scalar_type "
    "should_include_kernel_dtype ScalarTypeToCPPTypeT toString TorchLibraryInit DispatchKey "
    "deprecated_AT_ERROR DeviceGuard OptionalDeviceGuard NoGradGuard IntArrayRef TensorList irange "
    "optional nullopt";

bool is_public(std::string_view name) {
  return !name.starts_with("_") && !name.contains("backward") && !name.contains("_outf") &&
         !name.contains("_symint");
}

}  // namespace

Roots common_api(const Tokens& tokens, const File& file) {
  const auto& spellings = tokens.spellings;
  const auto is_in = [&](std::string_view list, TokenId token) {
    return std::ranges::contains(split(list, " "), spellings[token]);
  };
  const TokenId ops = std::ranges::find(spellings, "_ops") - spellings.begin();
  Roots roots;
  Namespaces costly;
  for (const auto& [name, meaning] : file.outline.meanings) {
    roots.namespaces |= is_in(kNamespaces, name) ? meaning : Namespaces();
    costly |= is_in(kCostlyNamespaces, name) ? meaning : Namespaces();
  }
  for (std::size_t scope = 0; scope < file.outline.scopes.size(); ++scope) {
    roots.namespaces[scope] =
        roots.namespaces[scope] && (file.outline.scopes[scope].visible & costly).none();
  }
  for (const Unit& unit : file.outline.units) {
    const TokenId name = file.syntax[unit.name];
    if (unit.origin != Origin::kTorch || !is_identifier(name) || !is_public(spellings[name])) {
      continue;
    }
    const bool is_operator =
        unit.kind == Kind::kFunction && file.syntax.mentions(unit.name, unit.end, ops);
    const bool is_constant = unit.kind == Kind::kVariable && spellings[name].starts_with("k");
    const bool is_member = unit.parent != kNoUnit &&
                           is_in(kWholeClasses, file.syntax[file.outline.units[unit.parent].name]);
    if (is_operator || is_constant || is_member || is_in(kWholeClasses, name) ||
        is_in(kOtherNames, name)) {
      roots.names.push_back(name);
    }
  }
  return roots;
}

}  // namespace torchext::lean
