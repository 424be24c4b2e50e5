#pragma once

#include <algorithm>

namespace torchext {

template <typename Range, typename Other>
void append(Range& range, const Other& other) {
  range.insert(range.end(), other.begin(), other.end());
}

}  // namespace torchext
