#pragma once

#include <string>
#include <string_view>

namespace torchext {

// Undoes what terminals, loggers and quoting do to an error: colours, escapes, boxes, and the
// time or rank before each line. Lines end in '\n' and have no space at either end.
void append_cleaned(std::string& out, std::string_view raw);

}  // namespace torchext
