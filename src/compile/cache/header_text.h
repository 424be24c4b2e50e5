// The texts that make and use a precompiled header.
#pragma once

#include "compile/lean/prune.h"

namespace torchext {

// Preprocessed headers with no trace of the files that included them. Every token keeps its file
// and line.
std::string without_includers(std::string_view headers);

// The lean text, with a reference to a precompiled header in place of its headers.
std::string text_that_uses(const std::string& precompiled, const lean::LeanText& lean);

}  // namespace torchext
