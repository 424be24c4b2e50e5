#pragma once

#include <string>

#include "base/bytes.h"

namespace torchext {

// The file may be fine, so this must never pass for a missing or damaged one.
class OutOfAddressSpace : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A regular file, mapped read-only: only the pages that are looked at are read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  Bytes bytes() const { return {static_cast<const char*>(address_), size_}; }

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace torchext
