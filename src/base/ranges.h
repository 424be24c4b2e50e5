// The standard algorithms for a whole container, which C++17 lacks.
#pragma once

#include <algorithm>

namespace torchext {

template <typename Range, typename Predicate>
bool any_of(const Range& range, Predicate predicate) {
  return std::any_of(range.begin(), range.end(), predicate);
}

template <typename Range, typename Predicate>
bool all_of(const Range& range, Predicate predicate) {
  return std::all_of(range.begin(), range.end(), predicate);
}

template <typename Range, typename Value>
bool has_item(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

template <typename Range, typename Predicate>
void remove_where(Range& range, Predicate predicate) {
  range.erase(std::remove_if(range.begin(), range.end(), predicate), range.end());
}

template <typename Range, typename Other>
void append(Range& range, const Other& other) {
  range.insert(range.end(), other.begin(), other.end());
}

}  // namespace torchext
