#include "environment/toolkit.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "base/child.h"
#include "base/files.h"
#include "base/release.h"
#include "base/variables.h"
#include "environment/installation.h"
#include "shared/rules.h"

namespace torchext {
namespace {

constexpr unsigned kFirstCudaWithWheels = 13;

// A command that installs a toolkit into the folder that is appended to it.
struct Fetch {
  Words command;
  bool brings_compiler = false;
};

Words conda_packages(const std::string& version) {
  const auto packages = split(TORCHEXT_TOOLKIT_CONDA_PACKAGES, " ");
  return Words{"cuda-version=" + version} + Words(packages.begin(), packages.end());
}

std::string conda_client() {
  for (const std::string& name :
       Words{std::string(environment_variable("MAMBA_EXE")), "micromamba", "mamba",
             std::string(environment_variable("CONDA_EXE")), "conda"}) {
    if (program_path(name).contains("/") && is_file(program_path(name))) {
      return name;
    }
  }
  return "";
}

// The cheapest first.
std::vector<Fetch> ways_to_fetch(const Torch& torch, const std::optional<Interpreter>& python) {
  std::vector<Fetch> ways;
  const std::string interpreter = python ? python->executable : own_program("python3");
  if (const std::string wheels = toolkit_requirement(torch); !wheels.empty()) {
    // The wheels hold no Python code, and --target leaves the environment alone.
    if (run_child({interpreter, "-I", "-m", "pip", "--version"}).status == 0) {
      ways.push_back({{interpreter, "-I", "-m", "pip", "install", "--disable-pip-version-check",
                       "--no-user", "--no-warn-conflicts", wheels, "--target"}});
    } else if (run_child({own_program("uv"), "--version"}).status == 0) {
      ways.push_back(
          {{own_program("uv"), "pip", "install", "--python", interpreter, wheels, "--target"}});
    }
  }
  const std::string conda = conda_client();
  const Release cuda = release_of(torch.cuda);
  const std::string compiler = torch.libraries.front()->elf.machine() == "x86_64"
                                   ? "gxx_impl_linux-64"
                                   : "gxx_impl_linux-aarch64";
  for (const bool brings_compiler : {false, true}) {
    for (const auto& version : {to_string(cuda), std::to_string(cuda.first)}) {
      if (!conda.empty() && cuda.first >= 12) {
        ways.push_back({Words{conda, "create", "--yes", "--quiet", "--override-channels",
                              "--channel", "conda-forge"} +
                            conda_packages(version) + Words(brings_compiler, compiler) +
                            Words{"--prefix"},
                        brings_compiler});
      }
    }
  }
  return ways;
}

// Returns the toolkit's folder. NVIDIA's wheels get the names that builds expect under CUDA_HOME.
std::string complete_layout(const std::string& prefix) {
  for (const auto& nvcc : matching_paths(prefix, "nvidia/*/bin/nvcc")) {
    std::string folder = folder_of(folder_of(nvcc));
    std::error_code exists;
    std::filesystem::create_symlink("lib", folder + "/lib64", exists);
    for (const auto& library : matching_paths(folder, "lib/lib*.so.*")) {
      std::filesystem::create_symlink(
          name_of(library), concat({folder, "/lib/", before(name_of(library), ".so."), ".so"}),
          exists);
    }
    return folder;
  }
  return prefix;
}

// Removes what killed or failed installs left, and toolkits that were replaced.
void remove_unpublished(const std::string& cache) {
  for (const auto& prefix : matching_paths(cache, ".store/*")) {
    const auto leads_there = [&prefix](const std::string& link) {
      return (real_path(link) + "/").starts_with(real_path(prefix) + "/");
    };
    if (std::error_code ignored; !std::ranges::any_of(matching_paths(cache, "*"), leads_there)) {
      std::filesystem::remove_all(prefix, ignored);
    }
  }
}

std::string by_hand(const Torch& torch) {
  const Release cuda = release_of(torch.cuda);
  const std::string own = concat({"NVIDIA's CUDA toolkit ", to_string(cuda),
                                  " and a compiler that it accepts, and set CUDA_HOME."});
  return cuda.first < 12
             ? "Install " + own
             : concat({"Install micromamba or conda, and run this again. Or install ", own});
}

}  // namespace

std::string Toolkit::folder() const { return nvcc.empty() ? "" : folder_of(folder_of(nvcc)); }

Toolkit find_toolkit(const Torch& torch, const std::optional<Interpreter>& python,
                     const std::string& only) {
  const ScratchFolder output;
  const ChildResult child = run_child(
      {own_program("cmake"), "-DOUTPUT=" + output.path(), "-DONLY=" + only,
       "-DTorch_ROOT=" + torch.root, "-DPython_EXECUTABLE=" + (python ? python->executable : ""),
       "-P", cmake_package_folder() + "/scripts/FindToolkit.cmake"});
  if (child.status != 0) {
    throw BadInput("finding a toolkit needs CMake 4.4 or later: " +
                   replace_all(child.output, "\n", " "));
  }
  const auto result = [&output](const char* name) { return read_text(output.path() + "/" + name); };
  return {result("nvcc"),     result("version"),       result("problem"), result("host"),
          result("compiler"), result("architectures"), result("standard")};
}

std::string toolkit_requirement(const Torch& torch) {
  const Release cuda = release_of(torch.cuda);
  return cuda.first < kFirstCudaWithWheels
             ? ""
             : concat({TORCHEXT_TOOLKIT_WHEELS "==", to_string(cuda), ".*"});
}

// Each toolkit is installed under a new name in .store, since conda's cannot be moved, and is
// published by renaming a link to it into place.
void install_toolkit(const Torch& torch, const std::optional<Interpreter>& python) {
  const std::string cache = cache_folder("toolkits");
  make_folder(cache.empty() ? "" : cache + "/.store");
  const int lock = open((cache + "/.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (cache.empty() || lock < 0) {
    throw BadInput("cannot write to the cache " + cache +
                   ". Set XDG_CACHE_HOME to a folder of yours.");
  }
  // Without locks another install may be running, so its folder must be left alone.
  const bool is_alone = flock(lock, LOCK_EX) == 0;
  const std::string published = cache + "/cuda-" + to_string(release_of(torch.cuda));
  if (is_folder(published) && !find_toolkit(torch, python, published).nvcc.empty()) {
    return;
  }
  std::string problem = "nothing here can fetch one";
  bool needs_compiler = false;
  for (const Fetch& way : ways_to_fetch(torch, python)) {
    if (needs_compiler && !way.brings_compiler) {
      continue;
    }
    if (is_alone) {
      remove_unpublished(cache);
    }
    const std::string prefix =
        concat({cache, "/.store/", std::to_string(getpid()), "-",
                std::to_string(std::chrono::system_clock::now().time_since_epoch().count())});
    std::cerr << "Fetching a toolkit: " << join(way.command) << ' ' << prefix << '\n';
    if (run_child(way.command + Words{prefix}, Capture::kNothing).status != 0) {
      problem = needs_compiler ? problem : name_of(way.command[0]) + " could not fetch one";
      continue;
    }
    const std::string folder = complete_layout(prefix);
    if (const Toolkit toolkit = find_toolkit(torch, python, folder); toolkit.nvcc.empty()) {
      problem = before(toolkit.problem, "\n");
      needs_compiler = true;
      continue;
    }
    std::filesystem::create_symlink(folder.substr(cache.size() + 1), prefix + ".link");
    std::filesystem::rename(prefix + ".link", published);
    return;
  }
  if (is_alone) {
    remove_unpublished(cache);
  }
  throw BadInput(concat(
      {"no toolkit for CUDA ", torch.cuda, " was installed: ", problem, ". ", by_hand(torch)}));
}

}  // namespace torchext
