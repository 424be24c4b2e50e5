// The tokens of a preprocessed C++ or CUDA file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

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
  // The spellings of these are in tokens.cpp, in this order.
  kAlignas,
  kAsm,
  kAttribute,
  kAuto,
  kBegin,
  kCatch,
  kClass,
  kConcept,
  kConst,
  kConstexpr,
  kConstructor,
  kDecltype,
  kDestructor,
  kEndFunction,
  kEnum,
  kExplicit,
  kExtern,
  kFinal,
  kFriend,
  kGet,
  kGlobal,
  kGnuCxx,
  kInline,
  kNamespace,
  kNew,
  kOperator,
  kOverride,
  kPrivate,
  kProtected,
  kPublic,
  kReinterpretCast,
  kRequires,
  kReturn,
  kSharedPtr,
  kSizeof,
  kSourcePlace,  // asks where in the source it stands
  kStatic,
  kStaticAssert,
  kStd,
  kStruct,
  kTemplate,
  kThreadLocal,
  kTypedef,
  kTypename,
  kUnion,
  kUsed,
  kUsing,
  kVirtual,
  kFirstOtherName,
};

inline bool is_name(Word word) { return word >= kAlignas; }

enum class Origin : std::uint8_t {
  kUser,
  kSystem,
  kTorch,  // with its pybind11 and the compiler's intrinsics: the only text that may be dropped
};

struct Tokens {
  std::vector<Word> words;  // ends in kEnd
  std::vector<std::uint32_t> offsets;
  std::vector<Origin> origins;
  // Preprocessing it apart from compiling could change its meaning, or it has digraphs.
  bool must_stay_whole = false;
  std::size_t first_user_pragma = std::string_view::npos;  // an offset
  std::vector<Word> in_pragmas;                            // the names in the user's pragmas
  std::vector<std::string_view> spellings;                 // of each word that is a name
};

Tokens tokenize(std::string_view text);

// Whether this directive belongs to the statement or function after it, as `#pragma unroll` does.
bool is_attached_pragma(std::string_view line);

}  // namespace torchext::lean
