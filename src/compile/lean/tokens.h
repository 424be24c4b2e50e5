// The tokens of a preprocessed C++ or CUDA file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "compile/lean/origin.h"

namespace torchext::lean {

// Tokens with equal spellings have equal ids. An id below 128 is that punctuation character.
using TokenId = std::uint32_t;

// The names that the rule knows. Spellings that it need not tell apart share an id: kReturn is any
// keyword that an expression follows, and kEmittingAttribute any attribute that puts an unused
// declaration into the object file.
#define TORCHEXT_KEYWORDS(X)                                                                       \
  X(kAlignas, "alignas")                                                                           \
  X(kAsm, "__asm__ asm __asm")                                                                     \
  X(kAttribute, "__attribute__ __attribute")                                                       \
  X(kAuto, "auto")                                                                                 \
  X(kBuiltInType,                                                                                  \
    "int bool char char8_t char16_t char32_t wchar_t short long signed unsigned float double "     \
    "__int128")                                                                                    \
  X(kCatch, "catch")                                                                               \
  X(kClass, "class")                                                                               \
  X(kConcept, "concept")                                                                           \
  X(kConst, "const")                                                                               \
  X(kConstexpr, "constexpr")                                                                       \
  X(kDecltype, "decltype __decltype __typeof __typeof__")                                          \
  X(kEnum, "enum")                                                                                 \
  X(kExplicit, "explicit")                                                                         \
  X(kExtern, "extern")                                                                             \
  X(kFriend, "friend")                                                                             \
  X(kInline, "inline __inline __inline__")                                                         \
  X(kNamespace, "namespace")                                                                       \
  X(kNoexcept, "noexcept throw")                                                                   \
  X(kOperator, "operator")                                                                         \
  X(kPrefixOperator,                                                                               \
    "new delete alignof __alignof __alignof__ not compl co_await __real__ __imag__ __extension__") \
  X(kPrivate, "private")                                                                           \
  X(kProtected, "protected")                                                                       \
  X(kPublic, "public")                                                                             \
  X(kReinterpretCast, "reinterpret_cast")                                                          \
  X(kRequires, "requires")                                                                         \
  X(kReturn, "return co_return co_yield else do case")                                             \
  X(kSizeof, "sizeof")                                                                             \
  X(kStatic, "static")                                                                             \
  X(kStaticAssert, "static_assert")                                                                \
  X(kStruct, "struct")                                                                             \
  X(kTemplate, "template")                                                                         \
  X(kTry, "try")                                                                                   \
  X(kTypedef, "typedef")                                                                           \
  X(kTypename, "typename")                                                                         \
  X(kUnion, "union")                                                                               \
  X(kUsing, "using")                                                                               \
  X(kVirtual, "virtual")                                                                           \
  X(kVoid, "void")                                                                                 \
  X(kVolatile, "volatile")

#define TORCHEXT_KNOWN_IDENTIFIERS(X)                                                              \
  X(kAlias, "alias")                                                                               \
  X(kBuiltInColumn, "__builtin_COLUMN __builtin_source_location")                                  \
  X(kBuiltInLine, "__builtin_LINE")                                                                \
  X(kEmittingAttribute,                                                                            \
    "used __used__ constructor __constructor__ destructor __destructor__ retain __retain__ ifunc " \
    "__ifunc__ __alias__ section __section__")                                                     \
  X(kFinal, "final")                                                                               \
  X(kGlobal, "global")                                                                             \
  X(kGnuCxx, "__gnu_cxx")                                                                          \
  X(kOverride, "override")                                                                         \
  X(kSourceLocation, "source_location")                                                            \
  X(kStd, "std")

#define TORCHEXT_TOKEN_ID(id, spellings) id,
enum : TokenId {
  kEnd = 0,
  kLiteral = 128,
  kScope,           // ::
  kArrow,           // ->
  kOtherOperator,   // one that could be taken for an angle bracket or an initialiser
  kAttachedPragma,  // one that belongs to the code after it
  TORCHEXT_KEYWORDS(TORCHEXT_TOKEN_ID) kBeforeIdentifiers,
  TORCHEXT_KNOWN_IDENTIFIERS(TORCHEXT_TOKEN_ID) kFirstOtherName,
};

inline bool is_name(TokenId token) { return token > kAttachedPragma; }
inline bool is_identifier(TokenId token) { return token > kBeforeIdentifiers; }
inline bool is_class_key(TokenId token) {
  return token == kClass || token == kStruct || token == kUnion;
}

struct Tokens {
  std::vector<TokenId> ids;  // ends in kEnd
  std::vector<std::uint32_t> offsets;
  std::vector<Origin> origins;
  bool has_digraph = false;
  bool has_unknown_torch_pragma = false;  // it might belong to a declaration that is dropped
  bool may_have_macro_in_pragma = false;  // the preprocessor can leave one for the compiler
  // The offset of the first pragma, or system macro, in a file of the user's.
  std::size_t first_user_text = std::string_view::npos;
  // Names that are used with no token of their own: in pragmas, or by the language itself.
  std::vector<TokenId> in_pragmas, implicitly_called;
  std::vector<std::string_view> spellings;  // of each id that is a name
};

Tokens tokenize(std::string_view text, const TorchFolders& torch_folders);

}  // namespace torchext::lean
