// One link, as the build system asked for it.
#pragma once

#include <optional>

#include "base/text.h"

namespace torchext {

struct LinkResult {
  int status = 0;
  Words inputs;  // the absolute path of each file that the linker read
};

class LinkCommand {
 public:
  // Throws BadInput if it names no output.
  explicit LinkCommand(Words words);

  const std::string& output() const { return output_; }

  LinkResult run() const;
  // If it strips the symbol table: the same link without that, into `other_output`.
  std::optional<Words> keeping_symbols(const std::string& other_output) const;

 private:
  Words words_;
  Words expanded_;  // with each @file's words in its place
  std::string output_;
};

}  // namespace torchext
