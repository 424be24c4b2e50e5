// The check inside the library, for loads that bypass the loader: it runs before every other
// constructor. Under a torch that does not fit it prints the finding, and keeps the others from
// running, so that no op is registered. It never ends the process, and what it cannot tell passes.
//
// The including file defines TORCHEXT_NAME, TORCHEXT_BUILT_FOR, and the fingerprint's `requires` as
// the macros TORCHEXT_NEEDS_*. loader.py and src/diagnose/requirements.cpp make the same
// comparisons.
#pragma once
#ifndef __clang_analyzer__
#pragma GCC system_header  // The user's warning flags are for the user's code.
#endif

#include <regex.h>

#include <algorithm>
#include <cstdlib>

#include "loaded_torch.h"

namespace {

char refusal[2048];

// "2.11.0+cu130" gives 2011.
int release_of(const std::string& version) {
  int major = 0;
  int minor = 0;
  std::sscanf(version.c_str(), "%4d.%3d", &major, &minor);
  return major * 1000 + minor;
}

// "2.11.0.post1+cu130" gives "2.11.0".
std::string public_version(const std::string& version) {
  return version.substr(0, std::min(version.find('+'), version.find(".post")));
}

bool matches(const char* text, const std::string& pattern) {
  regex_t expression;
  regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_NOSUB | REG_ICASE);
  const bool found = regexec(&expression, text, 0, nullptr, 0) == 0;
  regfree(&expression);
  return found;
}

// Only the first finding counts: it is the cause of the others.
void report(const std::string& code, const std::string& text) {
  if (refusal[0] != '\0') {
    return;
  }
  const char* allowed = std::getenv("TORCH_EXTENSION_ALLOW");
  // A second definition of a namespace aborts, so it cannot be allowed.
  if (allowed != nullptr && code != "ops-duplicate" &&
      matches(allowed, "(^|[^a-z0-9-])" + code + "($|[^a-z0-9-])")) {
    std::fprintf(stderr, "warning: %s [%s]: %s\n", TORCHEXT_NAME, code.c_str(), text.c_str());
  } else {
    std::snprintf(refusal, sizeof refusal, "%s [%s]: %s", TORCHEXT_NAME, code.c_str(),
                  text.c_str());
  }
}

void mismatch(const char* code, const std::string& needed, const std::string& found,
              const std::string& other_fix) {
  report(code, "built for " + needed + ", but this is " + found +
                   ".\nRebuild " TORCHEXT_NAME " in this environment, or: " + other_fix);
}

void check_version(const LoadedTorch& torch, const std::string& here) {
  const std::string exact = TORCHEXT_NEEDS_TORCH_EXACT;
  const std::string floor = TORCHEXT_NEEDS_TORCH_MIN;
  const std::string below = TORCHEXT_NEEDS_TORCH_BELOW;
  const std::string install = "pip install \"torch==" + floor + ".*\"";
  const std::string patch = TORCHEXT_NEEDS_PATCH_VERSION;
  const int release = release_of(torch.version);
  if (!exact.empty()) {
    if (torch.has_full_version ? torch.version != exact : release != release_of(exact)) {
      mismatch("torch-version", "torch " + exact, here, "install exactly that build");
    }
  } else if (below.empty()) {
    if (release < release_of(floor)) {
      mismatch("torch-version", "torch " + floor + " or later", here,
               "pip install \"torch>=" + floor + "\"");
    }
  } else if (release < release_of(floor) || release >= release_of(below)) {
    mismatch("torch-version", "torch " + floor, here, install);
  } else if (
      !matches(
          torch.version.c_str(),
          R"(^[0-9]+\.[0-9]+\.[0-9]+(\.post[0-9]+)?(\+(cpu|cu[0-9]+|rocm[0-9]|xpu)[a-z0-9.]*)?$)")) {
    mismatch("torch-version", "a release of torch " + floor, "a nightly or vendor build, " + here,
             install);
  } else if (!patch.empty() && public_version(torch.version) != patch &&
             has_own_symbol_with(TORCHEXT_NEEDS_PATCH_IF_IMPORTS)) {
    mismatch("torch-version",
             "torch " + patch + ", whose " TORCHEXT_NEEDS_PATCH_IF_IMPORTS " it uses", here,
             "pip install \"torch==" + patch + "\"");
  }
}

// Its OpenMP calls must reach the runtime that torch's do.
void check_openmp(const std::string& here) {
  const std::string runtime = TORCHEXT_NEEDS_OPENMP;
  const link_map* torchs = torchs_openmp_runtime();
  if (runtime.empty() || torchs == nullptr) {
    return;
  }
  bool needs_runtime = false;
  bool is_llvms = false;
  for_each_needed(*own_object(), [&](const char* name) {
    if (!needs_runtime && matches(name, "^lib(gomp|omp|iomp5)[.-]")) {
      needs_runtime = true;
      is_llvms = Loaded(name).symbol("__kmpc_fork_call") != nullptr;
    }
  });
  // Calls that were linked to LLVM's runtime carry its symbol version, so libgomp cannot take them.
  const link_map* own =
      object_of(dlsym(RTLD_DEFAULT, is_llvms ? "__kmpc_fork_call" : "omp_get_thread_num"));
  const bool calls_it = has_own_symbol_with("GOMP_") || has_own_symbol_with("omp_get_") ||
                        has_own_symbol_with("__kmpc_");
  if (needs_runtime && calls_it && own != nullptr && own != torchs) {
    mismatch("openmp-runtime", "the OpenMP runtime " + runtime, here + ", with " + torchs->l_name,
             "install the kind of torch that it was built for");
  }
}

void check_torch(const LoadedTorch& torch) {
  const std::string here = "torch " + torch.version + " (" + torch.folder + ")";
  if (!torch.version.empty()) {
    check_version(torch, here);
  }
  const std::string abi = TORCHEXT_NEEDS_CXX11_ABI;
  if (!abi.empty() && torch.cxx11_abi == (abi == "ON" ? 0 : 1)) {
    const std::string needed =
        abi == "ON" ? "_GLIBCXX_USE_CXX11_ABI=1" : "_GLIBCXX_USE_CXX11_ABI=0";
    mismatch("cxx11-abi", needed, here + (abi == "ON" ? ", with 0" : ", with 1"),
             "install a torch with " + needed);
  }
  const std::string cuda = TORCHEXT_NEEDS_CUDA_MAJOR;
  const std::string install = "install a CUDA " + cuda + " build of torch";
  if (!cuda.empty() && torch.has_no_cuda) {
    mismatch("cuda-missing", "CUDA " + cuda, here + ", without CUDA", install);
  } else if (!cuda.empty() && !torch.cuda.empty() &&
             release_of(torch.cuda) / 1000 != release_of(cuda) / 1000) {
    mismatch("cuda-version", "CUDA " + cuda, here + ", with CUDA " + torch.cuda, install);
  }
  check_openmp(here);
}

void check_python() {
  const auto describe = Loaded(nullptr).symbol<const char*()>("Py_GetVersion");
  if (describe == nullptr) {
    return;
  }
  const int release = release_of(describe());
  const bool has_gil = std::strstr(describe(), "free-threading") == nullptr;
  const std::string here = "cpython-" + std::to_string(release / 1000) +
                           std::to_string(release % 1000) + (has_gil ? "" : "t");
  const std::string abi = TORCHEXT_NEEDS_PYTHON_ABI;
  const std::string floor = TORCHEXT_NEEDS_PYTHON_MIN;
  if (!abi.empty() && abi != here && abi != here + "d") {
    mismatch("python-abi", abi, here, "use that Python");
  } else if (!floor.empty() && (release < release_of(floor) || !has_gil)) {
    mismatch("python-abi", "Python " + floor + " or later, with a GIL", here, "use that Python");
  }
}

// A helper that refused has not run its constructors, so its code must not be called.
void check_helpers() {
  for_each_needed(*own_object(), [](const char* name) {
    const auto helpers_refusal = Loaded(name).symbol<const char*()>("torchext_refusal");
    if (helpers_refusal != nullptr && refusal[0] == '\0') {
      std::snprintf(refusal, sizeof refusal, "%s", helpers_refusal());
    }
  });
}

bool is_torch_of_the_build(const LoadedTorch& torch) {
  const std::string exact = TORCHEXT_NEEDS_TORCH_EXACT;
  return exact.empty() ? public_version(torch.version) == public_version(TORCHEXT_BUILT_FOR)
                       : torch.version == exact;
}

void check_namespace(const std::string& name, const LoadedTorch& torch) {
  const bool may_call_private = is_torch_of_the_build(torch);
  const std::string complaint = may_call_private ? complaint_about_namespace(name) : "";
  if (may_call_private ? complaint.empty() : !is_namespace_taken(name)) {
    return;
  }
  const size_t place = complaint.find("registered at ");
  const std::string first =
      place == std::string::npos
          ? "registered"
          : complaint.substr(place, complaint.find_first_of(";\n", place) - place);
  report("ops-duplicate", "it holds TORCH_LIBRARY(" + name + "), which this process has already " +
                              first +
                              ".\nLoad only one copy, or give one another namespace, or make one a "
                              "TORCH_LIBRARY_FRAGMENT.");
}

void check_namespaces(const LoadedTorch& torch) {
  std::string names;
  dl_iterate_phdr(find_namespace_note, &names);
  for (size_t start = 0, end = 0;
       refusal[0] == '\0' && (start = names.find_first_not_of(' ', end)) != std::string::npos;) {
    end = names.find(' ', start);
    check_namespace(names.substr(start, end - start), torch);
  }
}

void* raise_import_error() {
  const Loaded program(nullptr);
  program.symbol<void(void*, const char*)>("PyErr_SetString")(
      *program.symbol<void*>("PyExc_ImportError"), refusal);
  return nullptr;
}

void guard_load() {
  const LoadedTorch torch = loaded_torch();
  check_torch(torch);
  check_python();
  check_helpers();
  check_namespaces(torch);
  if (refusal[0] != '\0') {
    std::fprintf(stderr, "%s\nNone of the ops of %s are registered.\n", refusal, TORCHEXT_NAME);
    blank_array(DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    blank_array(DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    redirect_export("PyInit_" TORCHEXT_NAME, raise_import_error);
  }
  dlerror();  // The lookups that failed are not the caller's errors.
}

// Priority 0, which the constructor attribute reserves.
__attribute__((used, section(".init_array.00000"),
               no_sanitize("address"))) void (*first_constructor)() = guard_load;

}  // namespace

// Why the library refused this process; empty if it did not.
extern "C" __attribute__((visibility("default"), used)) const char* torchext_refusal();
const char* torchext_refusal() { return refusal; }  // NOLINT(misc-definitions-in-headers)
