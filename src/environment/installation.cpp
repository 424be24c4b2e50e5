#include "environment/installation.h"

#include <array>
#include <cstdio>

#include "base/bytes.h"
#include "base/child.h"
#include "base/files.h"
#include "base/text.h"
#include "embedded.h"
#include "environment/distribution.h"

namespace torchext {
namespace {

std::string program_folder() { return folder_of(real_path("/proc/self/exe")); }

// The first match in this prefix's site-packages, or in the folder of `pip install --target`.
std::string in_own_site(const std::string& pattern) {
  for (const char* site : {"lib*/python*/*-packages/", ""}) {
    for (auto& path : matching_paths(folder_of(program_folder()), site + pattern)) {
      return std::move(path);
    }
  }
  return "";
}

std::string percent_encoded(std::string_view text, std::string_view reserved) {
  std::string result;
  for (const unsigned char byte : text) {
    std::array<char, 4> code{static_cast<char>(byte)};
    if (byte <= ' ' || byte > '~' || reserved.contains(code.data())) {
      std::snprintf(code.data(), code.size(), "%%%02X", byte);
    }
    result += code.data();
  }
  return result;
}

}  // namespace

std::string cmake_package_folder() {
  const std::string installed =
      concat({program_folder(), "/", kWayToData, "/cmake/TorchExtension"});
  for (const auto& folder : {installed, concat({kCheckout, "/cmake"})}) {
    if (is_file(folder + "/TorchExtensionConfig.cmake")) {
      return real_path(folder);
    }
  }
  throw BadInput("the CMake package is not in " + installed + ". Reinstall it.");
}

std::string python_package_folder() {
  const std::string file = in_own_site("torch_extension_cmake/__init__.py");
  if (file.empty()) {
    throw BadInput("this command needs the pip package, but the torchext in " + program_folder() +
                   " was not installed by pip. Run `pip install` on TorchExtension's checkout.");
  }
  return folder_of(file);
}

std::string own_program(const std::string& name) {
  const std::string beside = program_folder() + "/" + name;
  return is_file(beside) ? beside : name;
}

void exec_python_module(const std::string& module, const Words& arguments) {
  python_package_folder();
  // -m would also import from the current folder.
  const std::string script =
      "import sys; del sys.path[0]; from torch_extension_cmake." + module + " import main; main()";
  exec(Words{own_program("python3"), "-c", script} + arguments);
}

std::string own_origin() {
  const std::string record = in_own_site("torch_extension_cmake-*.dist-info/direct_url.json");
  if (const std::string url = direct_url_in(record); !url.empty()) {
    return as_url(url);
  }
  if (is_file(concat({kCheckout, "/python/torch_extension_cmake/__init__.py"}))) {
    return as_url(kCheckout);
  }
  throw BadInput(
      "nothing records where this copy of TorchExtension came from, and it is on no index. "
      "Pass --from with the URL or path of its wheel or repository.");
}

std::string as_url(const std::string& place) {
  if (place.contains("://")) {
    return percent_encoded(place, R"("\)");
  }
  if (!is_file(place) && !is_folder(place)) {
    throw BadInput(place + " is neither a URL nor a path that exists");
  }
  return "file://" + percent_encoded(absolute_path(place), R"("\%#?;@[])");
}

}  // namespace torchext
