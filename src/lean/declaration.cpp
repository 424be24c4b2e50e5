#include "lean/declaration.h"

#include <algorithm>
#include <array>

namespace torchext::lean {
namespace {

using Kind = Declaration::Kind;

bool ends_declaration(Word word) { return word == ';' || word == '}' || word == kEnd; }

bool may_follow_parameters(Word word) {
  constexpr std::array<Word, 17> kFollowers{
      ';',  '{',       '=',       ':',        '&',  '[',       kArrow, kConst,         kVolatile,
      kTry, kNoexcept, kRequires, kAttribute, kAsm, kOverride, kFinal, kAttachedPragma};
  return std::find(kFollowers.begin(), kFollowers.end(), word) != kFollowers.end();
}

}  // namespace

Syntax::Syntax(const std::vector<Word>& words) : words_(words), next_(words.size()) {
  std::vector<Index> open;
  for (Index place = 0; place < words.size(); ++place) {
    const Word word = words[place];
    next_[place] = place + 1;
    if (word == '(' || word == '[' || word == '{') {
      open.push_back(place);
    } else if (word == ')' || word == ']' || word == '}') {
      if (open.empty() || words[open.back()] != (word == ')' ? '(' : word - 2)) {
        is_balanced_ = false;
        continue;
      }
      next_[open.back()] = place + 1;
      open.pop_back();
    }
  }
  is_balanced_ = is_balanced_ && open.empty();
}

Index Syntax::opening(Index place) const {
  Index open = place;
  while (open-- > 0 && next_[open] != place + 1) {
  }
  return open < place ? open : 0;
}

Index Syntax::after_angles(Index place) const {
  int depth = 0;
  for (; !ends_declaration((*this)[place]) && (*this)[place] != ')'; place = next(place)) {
    // A function's body: a < was a comparison, and the next declaration has begun.
    if (words_[place] == '{' && is_name((*this)[next(place)])) {
      return 0;
    }
    if (words_[place] == '<' && (depth == 0 || is_name(words_[place - 1]))) {
      ++depth;
    } else if (words_[place] == '>' && --depth == 0) {
      return place + 1;
    }
  }
  return 0;
}

Index Syntax::after_attributes(Index place) const {
  for (;;) {
    const Word word = (*this)[place];
    if (word == kAttribute || word == kAlignas || word == kAsm) {
      place = next(place + 1);
    } else if (word == kAttachedPragma || (word == '[' && (*this)[place + 1] == '[')) {
      place = next(place);
    } else {
      return place;
    }
  }
}

Index Syntax::after_argument(Index place, Index end) const {
  while (place < end && words_[place] != ',') {
    place = words_[place] == '<' ? after_angles(place) : next(place);
    place = place == 0 ? end : place;
  }
  return std::min(place + 1, end);
}

bool Syntax::holds(Index begin, Index end, Word word) const {
  for (; begin < end; begin = next(begin)) {
    if (words_[begin] == word) {
      return true;
    }
  }
  return false;
}

bool Syntax::mentions(Index begin, Index end, Word word) const {
  while (begin < end && (*this)[begin] != word) {
    ++begin;
  }
  return begin < end;
}

Index Syntax::after_semicolon(Index place) const {
  while (!ends_declaration((*this)[place])) {
    place = next(place);
  }
  return place + ((*this)[place] == ';' ? 1 : 0);
}

// Reads A::B<T>::name<U>, and stops at the keyword of an operator.
Index Syntax::after_name(Index place, Declaration& result) const {
  result.qualified = place;
  for (place += (*this)[place] == kScope ? 1 : 0;; ++place) {
    place += (*this)[place] == '~' || (*this)[place] == kTemplate ? 1 : 0;
    if (!is_name((*this)[place])) {
      return place;
    }
    result.name = place++;
    if (words_[result.name] == kOperator) {
      return place;
    }
    if (const Index end = (*this)[place] == '<' ? after_angles(place) : 0; end != 0) {
      place = end;
    }
    if ((*this)[place] != kScope) {
      return place;
    }
  }
}

// Returns false for a mere mention, such as `struct stat* status()`.
bool Syntax::read_type(Index place, Declaration& result) const {
  const bool is_enum = words_[place++] == kEnum;
  place += is_enum && ((*this)[place] == kClass || (*this)[place] == kStruct) ? 1 : 0;
  place = after_name(after_attributes(place), result);
  place += (*this)[place] == kFinal ? 1 : 0;
  if ((*this)[place] != '{' && (*this)[place] != ':' && (*this)[place] != ';') {
    return false;
  }
  while ((*this)[place] != '{' && !ends_declaration((*this)[place])) {
    place = next(place);
  }
  if ((*this)[place] == '{') {
    result.body = place;
    place = after_attributes(next(place));
  }
  result.end = after_semicolon(place);
  if (result.name != 0 && (*this)[place] == ';') {
    result.kind = is_enum ? Kind::kEnum : Kind::kClass;
  }
  return true;
}

void Syntax::read_using(Index place, Declaration& result) const {
  result.end = after_semicolon(place);
  place = after_attributes(after_name(place + ((*this)[place] == kTypename ? 1 : 0), result));
  if (result.name != 0 && words_[result.name] != kOperator &&
      ((*this)[place] == '=' || (*this)[place] == ';')) {
    result.kind = (*this)[place] == '=' ? Kind::kAlias : Kind::kUsing;
    result.qualified = result.name;
  }
}

void Syntax::read_function(Index parameters, Declaration& result) const {
  Index place = next(parameters);
  // Not a pointer to a function, nor a name in parentheses.
  bool is_plain = result.name != 0 &&
                  (is_identifier(words_[result.name]) || words_[result.name] == kOperator) &&
                  (*this)[parameters + 1] != '*' && (*this)[parameters + 1] != '&' &&
                  may_follow_parameters((*this)[place]) &&
                  ((*this)[place] != '[' || (*this)[place + 1] == '[');
  bool has_initialisers = false;
  bool in_requirements = false;
  for (Word last = ')'; !ends_declaration((*this)[place]); place = next(place)) {
    const Word word = words_[place];
    if (word == '{' && !in_requirements && !(has_initialisers && (is_name(last) || last == '>'))) {
      result.body = place;
      break;
    }
    if (const Index end = word == '<' && is_name(last) ? after_angles(place) : 0; end != 0) {
      place = end - 1;
    }
    has_initialisers = has_initialisers || word == ':';
    is_plain = is_plain && (word != ',' || has_initialisers);
    in_requirements = word == kRequires ? last == kRequires || last == '&' || last == '|'
                                        : in_requirements && word == '(';
    last = words_[place];
  }
  result.end = result.body == 0 ? after_semicolon(place) : next(place);
  while ((*this)[result.end] == kCatch) {
    result.end = next(next(result.end + 1));
  }
  result.parameters = parameters;
  result.kind = is_plain ? Kind::kFunction : Kind::kNotUnderstood;
}

void Syntax::read_variable(Index place, Declaration& result) const {
  result.end = after_semicolon(place);
  const Word first = (*this)[place];
  bool is_single = (first == '=' || first == '{' || first == '[' || first == ';' || first == ':') &&
                   after_argument(place, result.end) == result.end;
  // What looks like template arguments may be two comparisons: `a = b < c, d = e > f`.
  for (; place < result.end; place = next(place)) {
    const Word after_next = (*this)[place + 2];
    is_single =
        is_single && !(words_[place] == ',' &&
                       (after_next == '=' || after_next == '{' || after_next == '[' ||
                        after_next == ';' || after_next == '(' || (*this)[place + 1] == '*'));
  }
  if (result.name != 0 && is_identifier(words_[result.name]) && is_single) {
    result.kind = holds(result.head, result.name, kTypedef) ? Kind::kAlias : Kind::kVariable;
  }
}

// Specifiers and types, up to the name that is declared.
void Syntax::read_declarator(Index place, Declaration& result) const {
  for (;;) {
    place = after_attributes(place);
    const Word word = (*this)[place];
    const bool takes_parentheses = word == kDecltype || word == kExplicit || word == kRequires ||
                                   (word == '&' && (*this)[place - 1] == '&') || word == '|';
    if (takes_parentheses && (*this)[place + 1] == '(') {
      place = next(place + 1);
    } else if (word == kRequires && (*this)[place + 1] == kRequires) {
      place = next(next(place + 2) - ((*this)[place + 2] == '{' ? 1 : 0));
    } else if (word == kClass || word == kStruct || word == kUnion || word == kEnum) {
      Declaration type = result;
      type.name = 0;
      if (read_type(place++, type)) {
        // With `friend`, `typedef` or `extern template` before it, it is more than a type.
        type.kind =
            place - 1 == after_attributes(result.head) || holds(result.head, place, kRequires)
                ? type.kind
                : Kind::kNotUnderstood;
        result = type;
        return;
      }
    } else if (is_name(word) || word == kScope || word == '~') {
      place = after_name(place, result);
      if ((*this)[result.name] == kOperator) {
        place += (*this)[place] == '(' ? 2 : 0;
        while ((*this)[place] != '(' && !ends_declaration((*this)[place])) {
          place = next(place);
        }
      }
    } else if (word == '(') {
      read_function(place, result);
      result.kind = holds(result.head, place, kTypedef) ? Kind::kNotUnderstood : result.kind;
      return;
    } else if (word == '*' || word == '&' || word == '|' || word == kLiteral) {
      ++place;
    } else {
      read_variable(place, result);
      return;
    }
  }
}

Declaration Syntax::declaration_at(Index begin) const {
  Declaration result;
  result.begin = result.head = begin;
  Index place = after_attributes(begin);
  while ((*this)[place] == kTemplate && (*this)[place + 1] == '<' && after_angles(place + 1) != 0) {
    result.head = after_angles(place + 1);
    result.has_template_parameters |= result.head != place + 3;
    place = after_attributes(result.head);
  }
  const Word word = (*this)[place];
  if (word == kUsing && (*this)[place + 1] != kNamespace && (*this)[place + 1] != kEnum) {
    read_using(place + 1, result);
  } else if (word == kUsing || word == kStaticAssert || word == kNamespace) {
    result.end = after_semicolon(place);
  } else {
    read_declarator(place, result);
    // An explicit instantiation, or template parameters that could not be followed.
    if (word == kTemplate || (word == kExtern && (*this)[place + 1] == kTemplate)) {
      result.kind = Kind::kNotUnderstood;
    }
  }
  result.end = std::max(result.end, begin + 1);
  return result;
}

}  // namespace torchext::lean
