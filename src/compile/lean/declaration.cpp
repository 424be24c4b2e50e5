#include "compile/lean/declaration.h"

#include <algorithm>
#include <array>

namespace torchext::lean {
namespace {

bool ends_declaration(TokenId token) { return token == ';' || token == '}' || token == kEnd; }

bool may_follow_parameters(TokenId token) {
  constexpr std::array<TokenId, 17> kFollowers{
      ';',  '{',       '=',       ':',        '&',  '[',       kArrow, kConst,         kVolatile,
      kTry, kNoexcept, kRequires, kAttribute, kAsm, kOverride, kFinal, kAttachedPragma};
  return std::ranges::contains(kFollowers, token);
}

}  // namespace

Syntax::Syntax(const std::vector<TokenId>& ids) : ids_(ids), next_(ids.size()) {
  std::vector<Index> open;
  for (Index place = 0; place < ids.size(); ++place) {
    const TokenId token = ids[place];
    next_[place] = place + 1;
    if (token == '(' || token == '[' || token == '{') {
      open.push_back(place);
    } else if (token == ')' || token == ']' || token == '}') {
      if (open.empty() || ids[open.back()] != (token == ')' ? '(' : token - 2)) {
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
    if (ids_[place] == '{' && is_name((*this)[next(place)])) {
      return 0;
    }
    if (ids_[place] == '<' && (depth == 0 || is_name(ids_[place - 1]))) {
      ++depth;
    } else if (ids_[place] == '>' && --depth == 0) {
      return place + 1;
    }
  }
  return 0;
}

Index Syntax::after_attributes(Index place) const {
  for (;;) {
    const TokenId token = (*this)[place];
    if (token == kAttribute || token == kAlignas || token == kAsm) {
      place = next(place + 1);
    } else if (token == kAttachedPragma || (token == '[' && (*this)[place + 1] == '[')) {
      place = next(place);
    } else {
      return place;
    }
  }
}

Index Syntax::after_argument(Index place, Index end) const {
  while (place < end && ids_[place] != ',') {
    place = ids_[place] == '<' ? after_angles(place) : next(place);
    place = place == 0 ? end : place;
  }
  return std::min(place + 1, end);
}

bool Syntax::has_top_level(Index begin, Index end, TokenId token) const {
  for (; begin < end; begin = next(begin)) {
    if (ids_[begin] == token) {
      return true;
    }
  }
  return false;
}

bool Syntax::mentions(Index begin, Index end, TokenId token) const {
  while (begin < end && (*this)[begin] != token) {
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
    if (ids_[result.name] == kOperator) {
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
  const bool is_enum = ids_[place++] == kEnum;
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
  if (result.name != 0 && ids_[result.name] != kOperator &&
      ((*this)[place] == '=' || (*this)[place] == ';')) {
    result.kind = (*this)[place] == '=' ? Kind::kAlias : Kind::kUsing;
    result.qualified = result.name;
  }
}

void Syntax::read_function(Index parameters, Declaration& result) const {
  Index place = next(parameters);
  // Not a pointer to a function, nor a name in parentheses.
  bool is_plain =
      result.name != 0 && (is_identifier(ids_[result.name]) || ids_[result.name] == kOperator) &&
      (*this)[parameters + 1] != '*' && (*this)[parameters + 1] != '&' &&
      may_follow_parameters((*this)[place]) && ((*this)[place] != '[' || (*this)[place + 1] == '[');
  bool has_initialisers = false;
  bool in_requirements = false;
  for (TokenId last = ')'; !ends_declaration((*this)[place]); place = next(place)) {
    const TokenId token = ids_[place];
    if (token == '{' && !in_requirements && !(has_initialisers && (is_name(last) || last == '>'))) {
      result.body = place;
      break;
    }
    if (const Index end = token == '<' && is_name(last) ? after_angles(place) : 0; end != 0) {
      place = end - 1;
    }
    has_initialisers = has_initialisers || token == ':';
    is_plain = is_plain && (token != ',' || has_initialisers);
    in_requirements = token == kRequires ? last == kRequires || last == '&' || last == '|'
                                         : in_requirements && token == '(';
    last = ids_[place];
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
  const TokenId first = (*this)[place];
  bool is_single = (first == '=' || first == '{' || first == '[' || first == ';' || first == ':') &&
                   after_argument(place, result.end) == result.end;
  // What looks like template arguments may be two comparisons: `a = b < c, d = e > f`.
  for (; place < result.end; place = next(place)) {
    const TokenId after_next = (*this)[place + 2];
    is_single =
        is_single && !(ids_[place] == ',' &&
                       (after_next == '=' || after_next == '{' || after_next == '[' ||
                        after_next == ';' || after_next == '(' || (*this)[place + 1] == '*'));
  }
  if (result.name != 0 && is_identifier(ids_[result.name]) && is_single) {
    result.kind =
        has_top_level(result.head, result.name, kTypedef) ? Kind::kAlias : Kind::kVariable;
  }
}

// Specifiers and types, up to the name that is declared.
void Syntax::read_declarator(Index place, Declaration& result) const {
  for (;;) {
    place = after_attributes(place);
    const TokenId token = (*this)[place];
    const bool takes_parentheses = token == kDecltype || token == kExplicit || token == kRequires ||
                                   (token == '&' && (*this)[place - 1] == '&') || token == '|';
    if (takes_parentheses && (*this)[place + 1] == '(') {
      place = next(place + 1);
    } else if (token == kRequires && (*this)[place + 1] == kRequires) {
      place = next(next(place + 2) - ((*this)[place + 2] == '{' ? 1 : 0));
    } else if (is_class_key(token) || token == kEnum) {
      Declaration type = result;
      type.name = 0;
      if (read_type(place++, type)) {
        // With `friend`, `typedef` or `extern template` before it, it is more than a type.
        type.kind = place - 1 == after_attributes(result.head) ||
                            has_top_level(result.head, place, kRequires)
                        ? type.kind
                        : Kind::kNotUnderstood;
        result = type;
        return;
      }
    } else if (is_name(token) || token == kScope || token == '~') {
      place = after_name(place, result);
      if ((*this)[result.name] == kOperator) {
        place += (*this)[place] == '(' ? 2 : 0;
        while ((*this)[place] != '(' && !ends_declaration((*this)[place])) {
          place = next(place);
        }
      }
    } else if (token == '(') {
      read_function(place, result);
      result.kind =
          has_top_level(result.head, place, kTypedef) ? Kind::kNotUnderstood : result.kind;
      return;
    } else if (token == '*' || token == '&' || token == '|' || token == kLiteral) {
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
  const TokenId token = (*this)[place];
  if (token == kUsing && (*this)[place + 1] != kNamespace && (*this)[place + 1] != kEnum) {
    read_using(place + 1, result);
  } else if (token == kUsing || token == kStaticAssert || token == kNamespace) {
    result.end = after_semicolon(place);
  } else {
    read_declarator(place, result);
    // An explicit instantiation, or template parameters that could not be followed.
    if (token == kTemplate || (token == kExtern && (*this)[place + 1] == kTemplate)) {
      result.kind = Kind::kNotUnderstood;
    }
  }
  result.end = std::max(result.end, begin + 1);
  return result;
}

}  // namespace torchext::lean
