// One declaration, as far as its tokens tell without knowing any type.
#pragma once

#include "compile/lean/tokens.h"

namespace torchext::lean {

// The position of a token in its file, or of a unit in the outline.
using Index = std::uint32_t;

enum class Kind : std::uint8_t {
  kNotUnderstood,
  kClass,
  kEnum,
  kFunction,
  kVariable,
  kAlias,
  kUsing
};

struct Declaration {
  Kind kind = Kind::kNotUnderstood;
  Index begin = 0, end = 0;
  Index head = 0;        // after its template parameters
  Index qualified = 0;   // the start of its name: A in A::B<T>::name
  Index name = 0;        // for an operator, the keyword
  Index parameters = 0;  // a function's (, else 0
  Index body = 0;        // the { of a class, enum or function, else 0

  // A template, but no explicit specialisation.
  bool has_template_parameters = false;

  bool is_template() const { return head != begin; }
  bool is_type() const { return kind == Kind::kClass || kind == Kind::kEnum; }
};

// Moves over tokens. No method goes past the end.
class Syntax {
 public:
  explicit Syntax(const std::vector<TokenId>& ids);

  TokenId operator[](Index place) const { return place < ids_.size() ? ids_[place] : kEnd; }
  bool has_balanced_brackets() const { return is_balanced_; }

  // The token after this one, or after the bracket that it opens.
  Index next(Index place) const { return place < next_.size() ? next_[place] : place; }
  // The bracket that the one at `place` closes.
  Index opening(Index place) const;
  // The token after the > that closes the < at `place`; 0 if none does.
  Index after_angles(Index place) const;
  Index after_attributes(Index place) const;
  // The start of the next item in a list that stops at `end`; `end` after the last, and in doubt.
  Index after_argument(Index place, Index end) const;
  // Whether `token` stands in the range, outside brackets.
  bool has_top_level(Index begin, Index end, TokenId token) const;
  // The same, inside brackets too.
  bool mentions(Index begin, Index end, TokenId token) const;

  Declaration declaration_at(Index begin) const;

 private:
  Index after_name(Index place, Declaration& result) const;
  Index after_semicolon(Index place) const;
  bool read_type(Index place, Declaration& result) const;
  void read_using(Index place, Declaration& result) const;
  void read_function(Index parameters, Declaration& result) const;
  void read_variable(Index place, Declaration& result) const;
  void read_declarator(Index place, Declaration& result) const;

  const std::vector<TokenId>& ids_;
  std::vector<Index> next_;
  bool is_balanced_ = true;
};

}  // namespace torchext::lean
