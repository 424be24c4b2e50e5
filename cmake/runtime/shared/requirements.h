// Compares a fingerprint's `requires` with an install. The loader, which must stand alone in
// Python, makes the same comparisons; tests/slow/test_load_guards.py runs one table against both.
#pragma once

#include "install.h"

namespace {
namespace shared {

// The value of one of TORCHEXT_REQUIREMENTS, or "". `needs` has " key=value" for each that is
// present, and a boolean is true or false.
inline std::string need(const std::string& needs, const std::string& key) {
  const std::size_t place = needs.find(" " + key + "=");
  const std::string rest = place == std::string::npos ? "" : needs.substr(place + key.size() + 2);
  return rest.substr(0, rest.find(' '));
}

// "2.11.0+cu130" gives 2011.
inline int release_number(const std::string& version) {
  int major = 0;
  int minor = 0;
  std::sscanf(version.c_str(), "%4d.%3d", &major, &minor);
  return major * 1000 + minor;
}

// "2.11.0.post1+cu130" gives "2.11.0".
inline std::string public_version(const std::string& version) {
  return version.substr(0, version.find(".post")).substr(0, version.find('+'));
}

template <typename Visitor>
void check_version(const std::string& needs, const Install& torch, const std::string& here,
                   const std::string& patch_import, const Visitor& unmet) {
  const std::string exact = need(needs, "torch.exact");
  const std::string floor = need(needs, "torch.min");
  const std::string below = need(needs, "torch.below");
  const std::string patch = need(needs, "patch.version");
  const std::string install = "pip install \"torch==" + floor + ".*\"";
  const int release = release_number(torch.version);
  if (!exact.empty()) {
    if (torch.has_full_version ? torch.version != exact : release != release_number(exact)) {
      unmet("torch-version", "torch " + exact, here, "install exactly that build");
    }
  } else if (below.empty()) {
    if (release < release_number(floor)) {
      unmet("torch-version", "torch " + floor + " or later", here,
            "pip install \"torch>=" + floor + "\"");
    }
  } else if (release < release_number(floor) || release >= release_number(below)) {
    unmet("torch-version", "torch " + floor, here, install);
  } else if (!search(torch.version, TORCHEXT_RELEASE_PATTERN)) {
    unmet("torch-version", "a release of torch " + floor, "a nightly or vendor build, " + here,
          install);
  } else if (!patch_import.empty() && public_version(torch.version) != patch) {
    unmet("torch-version", "torch " + patch + ", whose " + patch_import + " it uses", here,
          "pip install \"torch==" + patch + "\"");
  }
}

// Calls unmet(code, what is needed, what is here, a fix other than a rebuild) for each requirement
// that surely fails, the root cause first. `patch_import` names the symbol of patch.if_imports if
// the library imports it. The OpenMP runtime depends on symbol binding, and is checked elsewhere.
template <typename Visitor>
void check_requirements(const std::string& needs, const Install& install,
                        const std::string& patch_import, const Visitor& unmet) {
  const std::string here = "torch " + install.version + " (" + install.folder + ")";
  if (!install.version.empty()) {
    check_version(needs, install, here, patch_import, unmet);
  }

  const std::string abi = need(needs, "cxx11_abi");
  if (!abi.empty() && install.cxx11_abi == (abi == "true" ? 0 : 1)) {
    const std::string needed = "_GLIBCXX_USE_CXX11_ABI=" + std::to_string(1 - install.cxx11_abi);
    unmet("cxx11-abi", needed, here + ", with " + std::to_string(install.cxx11_abi),
          "install a torch with " + needed);
  }

  const std::string cuda = need(needs, "cuda_major");
  const std::string cuda_fix = "install a CUDA " + cuda + " build of torch";
  if (!cuda.empty() && install.has_no_cuda) {
    unmet("cuda-missing", "CUDA " + cuda, here + ", without CUDA", cuda_fix);
  } else if (!cuda.empty() && !install.cuda.empty() &&
             release_number(install.cuda) / 1000 != release_number(cuda) / 1000) {
    unmet("cuda-version", "CUDA " + cuda, here + ", with CUDA " + install.cuda, cuda_fix);
  }

  const std::string python = need(needs, "python.abi");
  const std::string floor = need(needs, "python.min");
  if (!python.empty() && !install.python_abi.empty() && python != install.python_abi) {
    unmet("python-abi", python, install.python_description, "use that Python");
  } else if (!floor.empty() && !install.python_abi.empty() &&
             (release_number(install.python_version) < release_number(floor) ||
              search(install.python_abi, "[0-9]t"))) {
    unmet("python-abi", "Python " + floor + " or later, with a GIL", install.python_description,
          "use that Python");
  }
}

}  // namespace shared
}  // namespace
