#include "compile/cache/precompiled.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "base/child.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "compile/cache/background.h"
#include "compile/cache/cache.h"
#include "compile/cache/header_text.h"

namespace torchext {
namespace {

constexpr std::size_t kSmallestHeaders = std::size_t{2} << 20U;

std::size_t count_kept(std::string_view selection) {
  return std::ranges::count(selection, lean::kSelected);
}

std::string selection_file(std::string_view precompiled) {
  return concat({precompiled, ".selection"});
}

// Colours, the assembler's options and a prefix map for the project's own folders do not.
bool may_affect(std::string_view headers, std::string_view option) {
  if (!starts_with_any(option,
                       {"-fmacro-prefix-map=", "-fdebug-prefix-map=", "-ffile-prefix-map="})) {
    return !starts_with_any(option, {"-fdiagnostics-color", "-Wa,"});
  }
  const auto prefix = before(option.substr(option.find('=') + 1), "=");
  return prefix.find_first_of("\"\\\n") != std::string_view::npos ||
         headers.contains(concat({" \"", prefix}));
}

// The cache is trimmed by the files' times.
bool mark_as_used(const std::string& precompiled) {
  return utimensat(AT_FDCWD, precompiled.c_str(), nullptr, 0) == 0 &&
         utimensat(AT_FDCWD, selection_file(precompiled).c_str(), nullptr, 0) == 0;
}

}  // namespace

PrecompiledHeaders::PrecompiledHeaders(const CompileCommand& command, const Words& options,
                                       std::string_view preprocessed, const lean::LeanText& lean)
    : command_(command),
      options_(options),
      preprocessed_(preprocessed),
      lean_(lean),
      folder_(cache_folder("headers")) {
  if (lean.headers_size < kSmallestHeaders || cache_limit_in_bytes() == 0 ||
      folder_.find_first_of("\"\\\n") != std::string::npos) {
    folder_.clear();
  }
}

void PrecompiledHeaders::identify_family() {
  const std::string headers = without_includers(preprocessed_.substr(0, lean_.whole_headers_size));
  std::erase_if(options_, [&](const std::string& option) { return !may_affect(headers, option); });
  const std::string compiler = real_path(program_path(command_.compiler.front()));
  // Another build of this tool may count the units in another way.
  family_ = content_hash(concat({join(Words{compiler, stamp_of(compiler)} + options_, "\n"), "\n",
                                 headers, read_text("/proc/self/exe", std::string::npos)}));
}

std::optional<PrecompiledHeaders::Entry> PrecompiledHeaders::nearest() {
  if (family_.empty()) {
    identify_family();
  }
  const std::string& own = lean_.selection;
  std::optional<Entry> best;
  for (const auto& path : matching_paths(folder_, family_ + "-*-*.gch")) {
    const std::string name = name_of(path);
    Entry entry{path, read_text(selection_file(path)),
                std::strtoul(name.c_str() + family_.size() + 1, nullptr, 10)};
    // GCC instantiates all that a precompiled header uses in every compile, so one that was made
    // for a much heavier file would save nothing.
    if (entry.selection.size() != own.size() || entry.weight > count_kept(own) * 3 / 2) {
      continue;
    }
    for (std::size_t unit = 0; unit < own.size(); ++unit) {
      entry.lacking +=
          own[unit] == lean::kSelected && entry.selection[unit] != lean::kSelected ? 1 : 0;
    }
    if ((!best || std::tie(entry.lacking, entry.weight) < std::tie(best->lacking, best->weight)) &&
        name.ends_with(concat({"-", content_hash(entry.selection), ".gch"}))) {
      best = std::move(entry);
    }
  }
  return best;
}

std::string PrecompiledHeaders::find() {
  if (folder_.empty() || matching_paths(folder_, "*.gch").empty()) {
    return "";
  }
  const auto entry = nearest();
  return entry && entry->lacking == 0 && mark_as_used(entry->path) ? entry->path : "";
}

void PrecompiledHeaders::make_later(bool is_first_build) {
  if (!folder_.empty()) {
    run_after_build(command_.lock_file, folder_, !is_first_build, [this] { make(); });
  }
}

void PrecompiledHeaders::make() {
  const Entry old = nearest().value_or(Entry{});
  if (family_.empty() || (!old.path.empty() && old.lacking == 0)) {
    return;
  }
  const std::size_t weight = count_kept(lean_.selection);
  const auto wide = lean::prune(preprocessed_, command_.torch_folders, lean::Compiler::kGcc,
                                {old.selection, /*has_common_api=*/true});
  if (!wide || !precompile(*wide, std::max(weight, old.weight))) {
    precompile(lean_, weight);
  } else if (weight <= old.weight * 11 / 10) {
    // The new one serves the same files about as fast.
    std::remove(old.path.c_str());
    std::remove(selection_file(old.path).c_str());
  }
  trim_cache(folder_);
}

bool PrecompiledHeaders::precompile(const lean::LeanText& lean, std::size_t weight) const {
  // Only one runs at a time, so fixed temporary names are safe, and leftovers are overwritten.
  const std::string source = folder_ + "/draft.ii";
  const std::string draft = folder_ + "/draft";
  const std::string path = concat({folder_, "/", family_, "-", std::to_string(weight), "-",
                                   content_hash(lean.selection), ".gch"});
  const Words making{"-w", "-fpreprocessed", "-x", "c++-header", source, "-o", draft};
  const std::string failure = path + ".failed";
  if (is_file(failure)) {
    return false;
  }
  const bool is_made =
      write_text(source,
                 without_includers(std::string_view(lean.text).substr(0, lean.headers_size))) &&
      run_child(command_.compiler + options_ + making).status == 0 &&
      write_text(selection_file(path), lean.selection) &&
      std::rename(draft.c_str(), path.c_str()) == 0;
  std::remove(source.c_str());
  if (!is_made) {
    write_text(failure, "This is not tried again.\n");
  }
  return is_made;
}

}  // namespace torchext
