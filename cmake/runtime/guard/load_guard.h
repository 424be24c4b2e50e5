// The check inside the library, for loads that bypass the loader: it runs before every other
// constructor. Under a torch that does not fit it prints the finding, and keeps the others from
// running, so that no op is registered. It never ends the process, and what it cannot tell passes.
//
// The including file defines TORCHEXT_NAME, TORCHEXT_BUILT_FOR, and TORCHEXT_NEEDS: the
// fingerprint's `requires`, in the form that shared::need reads.
#pragma once
#ifndef __clang_analyzer__
#pragma GCC system_header  // The user's warning flags are for the user's code.
#endif

#include <cstdlib>

#include "../shared/requirements.h"
#include "loaded_torch.h"

namespace {

char refusal[2048];

std::string own_need(const char* key) { return shared::need(TORCHEXT_NEEDS, key); }

// Only the first finding counts: it is the cause of the others.
void report(const std::string& code, const std::string& text) {
  if (refusal[0] != '\0') {
    return;
  }
  // A second definition of a namespace aborts, so it cannot be allowed.
  if (code != "ops-duplicate" && shared::is_allowed(std::getenv("TORCH_EXTENSION_ALLOW"), code)) {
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

// Its OpenMP calls must reach the runtime that torch's do.
void check_openmp(const shared::Install& torch) {
  const std::string runtime = own_need("openmp");
  const link_map* torchs = torchs_openmp_runtime();
  if (runtime.empty() || torchs == nullptr) {
    return;
  }
  bool needs_runtime = false;
  bool is_llvms = false;
  for_each_needed(*own_object(), [&](const char* name) {
    if (!needs_runtime && shared::search(name, TORCHEXT_OPENMP_PATTERN)) {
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
    mismatch("openmp-runtime", "the OpenMP runtime " + runtime,
             "torch " + torch.version + " (" + torch.folder + "), with " + torchs->l_name,
             "install the kind of torch that it was built for");
  }
}

void add_python(shared::Install& install) {
  const auto describe = Loaded(nullptr).symbol<const char*()>("Py_GetVersion");
  if (describe == nullptr) {
    return;
  }
  install.python_version = describe();
  const int release = shared::release_number(install.python_version);
  const std::string abi = "cpython-" + std::to_string(release / 1000) +
                          std::to_string(release % 1000) +
                          (std::strstr(describe(), "free-threading") != nullptr ? "t" : "");
  install.python_description = abi;
  // Py_GetVersion does not tell a debug build, so the library's own flag for one is taken as met.
  install.python_abi = own_need("python.abi") == abi + "d" ? abi + "d" : abi;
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

bool is_torch_of_the_build(const shared::Install& torch) {
  const std::string exact = own_need("torch.exact");
  return exact.empty()
             ? shared::public_version(torch.version) == shared::public_version(TORCHEXT_BUILT_FOR)
             : torch.version == exact;
}

void check_namespace(const std::string& name, const shared::Install& torch) {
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

void check_namespaces(const shared::Install& torch) {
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
  shared::Install torch = loaded_torch();
  add_python(torch);
  const std::string symbol = own_need("patch.if_imports");
  shared::check_requirements(TORCHEXT_NEEDS, torch,
                             has_own_symbol_with(symbol.c_str()) ? symbol : "", mismatch);
  check_openmp(torch);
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
