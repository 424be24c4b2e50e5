// The tokens of a preprocessed C++ or CUDA file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lean/origin.h"

namespace torchext::lean {

// Equal spellings have equal words. One below 128 is that punctuation character.
using Word = std::uint32_t;

enum : Word {
  kEnd = 0,
  kLiteral = 128,
  kScope,           // ::
  kArrow,           // ->
  kOtherOperator,   // one that could be taken for an angle bracket or an initialiser
  kAttachedPragma,  // one that belongs to the code after it
  // The spellings of these are in tokens.cpp, in this order. Keywords come first.
  kAlignas,
  kAsm,
  kAttribute,
  kAuto,
  kBuiltInType,
  kCatch,
  kClass,
  kConcept,
  kConst,
  kConstexpr,
  kDecltype,
  kEnum,
  kExplicit,
  kExtern,
  kFriend,
  kInline,
  kNamespace,
  kNoexcept,
  kOperator,
  kPrefixOperator,  // new, delete, not and the like
  kPrivate,
  kProtected,
  kPublic,
  kReinterpretCast,
  kRequires,
  kReturn,  // or another keyword that an expression follows
  kSizeof,
  kStatic,
  kStaticAssert,
  kStruct,
  kTemplate,
  kTry,
  kTypedef,
  kTypename,
  kUnion,
  kUsing,
  kVirtual,
  kVoid,
  kVolatile,
  kFirstIdentifier,
  kAlias = kFirstIdentifier,
  kBuiltInColumn,
  kBuiltInLine,
  kEmittingAttribute,  // used, constructor and the like: the object file gets it though it is
                       // unused
  kFinal,
  kGlobal,
  kGnuCxx,
  kOverride,
  kSourceLocation,
  kStd,
  kFirstOtherName,
};

inline bool is_name(Word word) { return word >= kAlignas; }
inline bool is_identifier(Word word) { return word >= kFirstIdentifier; }

struct Tokens {
  std::vector<Word> words;  // ends in kEnd
  std::vector<std::uint32_t> offsets;
  std::vector<Origin> origins;
  bool has_digraph = false;
  bool has_unknown_torch_pragma = false;  // it might belong to a declaration that is dropped
  bool may_have_macro_in_pragma = false;  // the preprocessor can leave one for the compiler
  std::size_t first_user_pragma = std::string_view::npos;  // an offset
  // Names that are used with no token of their own: in pragmas, or by the language itself.
  std::vector<Word> in_pragmas, implicitly_called;
  std::vector<std::string_view> spellings;  // of each word that is a name
};

Tokens tokenize(std::string_view text, const TorchFolders& torch_folders);

}  // namespace torchext::lean
