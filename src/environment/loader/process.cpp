#include "environment/loader/process.h"

#include "base/files.h"
#include "base/text.h"
#include "base/variables.h"
#include "environment/loader/search_path.h"

namespace torchext {

void Process::start(const Library& program) {
  program_ = add(program, kNone);
  for (const auto name : split(environment_variable("LD_PRELOAD"), ": ")) {
    if (const Library* library = search(name, program_)) {
      load(*library, Visibility::kGlobal);
    }
  }
  load(program, Visibility::kGlobal);
  loaded_at_start_ = entries_.size();
}

void Process::overlay(const std::string& folder, std::vector<std::string> destinations) {
  overlay_ = folder;
  overlay_destinations_ = std::move(destinations);
}

const Library* Process::loaded(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : entries_[found->second].library;
}

std::vector<const Library*> Process::all_loaded() const {
  std::vector<const Library*> libraries;
  libraries.reserve(entries_.size());
  for (const auto& entry : entries_) {
    libraries.push_back(entry.library);
  }
  return libraries;
}

std::vector<const Library*> Process::loaded_later() const {
  const auto all = all_loaded();
  return {all.begin() + static_cast<std::ptrdiff_t>(loaded_at_start_), all.end()};
}

const Library* Process::provider_of(const Import& symbol,
                                    const std::vector<const Library*>& scope) const {
  const HashedName name(symbol.name);
  for (const auto* libraries : {&global_, &scope}) {
    for (const Library* library : *libraries) {
      if (library->symbols.exports(name, symbol.version)) {
        return library;
      }
    }
  }
  return nullptr;
}

int Process::add(const Library& library, int loaded_by) {
  int index = 0;
  for (const auto& entry : entries_) {
    if (entry.library->real_path == library.real_path) {
      return index;
    }
    ++index;
  }
  entries_.push_back({&library, loaded_by, {}});
  by_name_.emplace(library.dynamic.soname, index);
  return index;
}

const Library* Process::search(std::string_view name, int wanted_by) const {
  std::vector<std::string> paths;
  const auto look_in = [&](const std::vector<std::string>& folders) {
    for (const auto& folder : folders) {
      append(paths, hwcaps_candidates(folder, name));
      paths.push_back(concat({folder, "/", name}));
      if (!overlay_.empty() && folder.starts_with(overlay_)) {
        // The package's own folder is not there yet, so a ".." below it is resolved as text.
        const std::string below = paths.back().substr(overlay_.size());
        for (const auto& destination : overlay_destinations_) {
          paths.push_back(absolute_path(destination + below));
        }
      }
    }
  };
  const Library& library = *entries_[wanted_by].library;
  if (name.contains("/")) {
    paths.push_back(expand_origin(name, library.path));
  } else {
    // An RPATH serves everything that is loaded below its owner, unless a RUNPATH intervenes.
    for (int owner = library.dynamic.has_runpath ? kNone : wanted_by; owner != kNone;
         owner = entries_[owner].loaded_by) {
      if (!entries_[owner].library->dynamic.has_runpath) {
        look_in(own_search_folders(*entries_[owner].library));
      }
    }
    look_in(environment_search_folders());
    look_in(own_search_folders(library));
    append(paths, system_candidates(name));
  }
  for (const auto& path : paths) {
    const Library* found = try_library(path);
    if (found != nullptr && found->elf.machine() == machine_) {
      return found;
    }
  }
  return nullptr;
}

const Library* Process::search_fallbacks(std::string_view name) const {
  for (const auto& path : fallbacks_) {
    const Library* library = try_library(path);
    if (library != nullptr && (library->dynamic.soname == name || name_of(path) == name)) {
      return library;
    }
  }
  for (const auto& path : fallbacks_) {
    if (const Library* neighbour = try_library(concat({folder_of(path), "/", name}))) {
      return neighbour;
    }
  }
  return nullptr;
}

void Process::find_needs(int entry, LoadResult& result) {
  const Library* library = entries_[entry].library;
  for (const auto name : library->dynamic.needed) {
    if (!by_name_.contains(name)) {
      const Library* found = search(name, entry);
      if (found == nullptr) {
        found = search_fallbacks(name);
        (found == nullptr ? result.missing_libraries : result.found_only_by_linker)
            .push_back({name, library});
      }
      if (found == nullptr) {
        continue;
      }
      by_name_.emplace(name, add(*found, entry));
    }
    entries_[entry].needs.push_back(by_name_.at(name));
  }
}

LoadResult Process::load(const Library& library, Visibility visibility) {
  LoadResult result;
  const int first_new = static_cast<int>(entries_.size());
  std::vector<int> order{add(library, program_)};
  for (std::size_t next = 0; next < order.size(); ++next) {
    const int entry = order[next];
    result.scope.push_back(entries_[entry].library);
    if (entry >= first_new || entry == program_) {
      result.added.push_back(entries_[entry].library);
      find_needs(entry, result);
    }
    for (const int needed : entries_[entry].needs) {
      if (!std::ranges::contains(order, needed)) {
        order.push_back(needed);
      }
    }
  }
  for (const Library* member : result.scope) {
    if (visibility == Visibility::kGlobal && !std::ranges::contains(global_, member)) {
      global_.push_back(member);
    }
  }
  return result;
}

void Process::check_versions(const Library& library, LoadResult& result) const {
  for (const auto& need : library.symbols.needed_versions()) {
    const Library* provider = loaded(need.library);
    // A library with no versions at all earns only a warning from the dynamic loader.
    if (provider != nullptr && !provider->symbols.defined_versions().empty() &&
        !std::ranges::contains(provider->symbols.defined_versions(), need.version)) {
      result.missing_versions.push_back({need.version, &library, provider});
    }
  }
}

LoadResult Process::load_and_bind(const Library& library) {
  return bind(load(library, Visibility::kLocal));
}

LoadResult Process::bind(LoadResult result) const {
  for (const Library* added : result.added) {
    check_versions(*added, result);
    for (const Import& symbol : added->symbols.imports()) {
      if (provider_of(symbol, result.scope) == nullptr) {
        result.missing_symbols.push_back({symbol, added});
      }
    }
  }
  return result;
}

}  // namespace torchext
