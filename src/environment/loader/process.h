// The dynamic loader's work, done on files: nothing is loaded or run.
#pragma once

#include "environment/loader/library.h"

namespace torchext {

struct MissingLibrary {
  std::string_view name;
  const Library* wanted_by;
};

struct MissingVersion {
  std::string_view version;
  const Library* wanted_by;
  const Library* provider;
};

struct MissingSymbol {
  Import symbol;
  const Library* wanted_by;
};

struct LoadResult {
  std::vector<const Library*> scope;  // the library and all that it needs
  std::vector<const Library*> added;  // those that were not loaded before
  std::vector<MissingLibrary> missing_libraries;
  std::vector<MissingLibrary> found_only_by_linker;  // see fall_back_on
  std::vector<MissingVersion> missing_versions;
  std::vector<MissingSymbol> missing_symbols;
};

// The libraries of one process. Copy it to try a load and leave the original as it was.
class Process {
 public:
  enum class Visibility { kLocal, kGlobal };

  explicit Process(std::string machine) : machine_(std::move(machine)) {}

  const std::string& machine() const { return machine_; }

  // The program, and LD_PRELOAD.
  void start(const Library& program);

  // Like dlopen, but it trusts the library's symbols, and goes on past a missing library.
  LoadResult load(const Library& library, Visibility visibility);

  // Like dlopen with RTLD_NOW, as `import` and ctypes call it.
  LoadResult load_and_bind(const Library& library);

  // Adds the symbols and versions that an earlier load lacks.
  LoadResult bind(LoadResult result) const;

  // Treats files below `folder` as if they were installed beside what is in `destinations`.
  void overlay(const std::string& folder, std::vector<std::string> destinations);

  // Lets a load go on with these files, or their neighbours, where its search finds nothing.
  void fall_back_on(std::vector<std::string> paths) { fallbacks_ = std::move(paths); }

  // The loaded library that a need for `name` would get, or nothing.
  const Library* loaded(std::string_view name) const;
  std::vector<const Library*> all_loaded() const;
  // Those that dlopen brought in, after the program had started.
  std::vector<const Library*> loaded_later() const;
  // The library that an import of a library with this scope binds to, or nothing.
  const Library* provider_of(const Import& symbol, const std::vector<const Library*>& scope) const;

 private:
  static constexpr int kNone = -1;
  struct Entry {
    const Library* library;
    int loaded_by;
    std::vector<int> needs;
  };

  int add(const Library& library, int loaded_by);
  const Library* search(std::string_view name, int wanted_by) const;
  const Library* search_fallbacks(std::string_view name) const;
  void find_needs(int entry, LoadResult& result);
  void check_versions(const Library& library, LoadResult& result) const;

  std::string machine_;
  std::vector<Entry> entries_;
  std::map<std::string_view, int> by_name_;
  std::vector<const Library*> global_;
  int program_ = kNone;
  std::size_t loaded_at_start_ = 0;
  std::vector<std::string> fallbacks_;
  std::string overlay_;
  std::vector<std::string> overlay_destinations_;
};

}  // namespace torchext
