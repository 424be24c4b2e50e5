#pragma once

#include <set>

#include "diagnose/checks/subject.h"

namespace torchext {

// Checks many libraries, and judges each beside the others of its package.
class Survey {
 public:
  Survey(const Target& target, Gpus gpus) : target_(target), gpus_(std::move(gpus)) {}

  // Any library. Throws BadInput if it cannot be read.
  void add_file(const std::string& path);
  // The libraries below it that use torch. Returns whether it holds any library or loader.
  bool add_folder(const std::string& folder);
  // Every package that the interpreter can import, or that stands beside torch.
  void add_environment();

  Findings findings() const;
  std::size_t library_count() const { return entries_.size(); }

 private:
  struct Entry {
    const Library* library;
    Package package;
    bool was_named;
    bool has_fingerprint;
    std::multiset<std::string> namespaces;
    Findings findings;
  };

  void add(const Library& library, bool was_named);
  bool add_found(const std::string& path, Severity if_damaged);
  bool add_if_loader(const std::string& path);

  const Target& target_;
  Gpus gpus_;
  std::vector<Entry> entries_;
  std::set<std::string> seen_;
  Findings others_;
};

}  // namespace torchext
