#include "binary/symbol.h"
#include "diagnose/advice.h"
#include "diagnose/checks/causes.h"

namespace torchext {
namespace {

std::string abi_flag(bool abi) {
  return abi ? "_GLIBCXX_USE_CXX11_ABI=1" : "_GLIBCXX_USE_CXX11_ABI=0";
}

// The user of `name` has the string ABI `wanted`, and its provider the other.
Finding string_abi(bool wanted, const std::string& provider, bool provider_is_torch,
                   const Circumstances& known) {
  Finding finding{Code::kCxx11Abi,
                  concat({known.wanted_by, " is compiled with ", abi_flag(wanted), ", but ",
                          provider, " with ", wanted ? "0" : "1", "."}),
                  ""};
  if (!provider_is_torch && (known.torch == nullptr || known.torch->cxx11_abi == wanted)) {
    finding.fix = concat(
        {"Rebuild ", provider, " with -D", abi_flag(wanted), ", or use a torch that has its ABI."});
  } else if (known.wanted_by == "it") {
    finding.fix = concat({known.rebuild, ", with -D", abi_flag(!wanted), "."});
  } else {
    finding.fix =
        concat({"Recompile ", known.wanted_by, " with -D", abi_flag(!wanted), ": ",
                advice("make it with torch_add_library, or link it to TorchExtension::torch",
                       "add its sources to the extension", "add its sources to the call"),
                "."});
  }
  return finding;
}

Finding underlinked(std::string_view name, Owner owner, const std::optional<NearMatch>& near,
                    const Circumstances& known) {
  Finding finding{Code::kUnderlinked,
                  known.wanted_by + " uses a symbol that nothing linked defines.",
                  "Add the source file or the library that defines it to the link."};
  const auto has = [&near](NearMatch::Kind kind) { return near && near->kind == kind; };
  if (has(NearMatch::Kind::kSame) && near->place == "libtorch_python.so") {
    finding.fix = "It needs libtorch_python.so: " +
                  advice("pass PYTHON_MODULE, or link TorchExtension::python",
                         "use CppExtension or CUDAExtension, without py_limited_api",
                         "leave is_standalone out") +
                  ".";
  } else if (owner == Owner::kCudaRuntime ||
             (has(NearMatch::Kind::kSame) && near->place.ends_with("_cuda.so"))) {
    finding.fix = "It needs the CUDA runtime and torch's CUDA libraries: " +
                  advice("link TorchExtension::cuda", "use CUDAExtension", "pass with_cuda=True") +
                  ".";
  } else if (has(NearMatch::Kind::kSame)) {
    finding.fix = "Link " + near->place + ", after the files that use it.";
  } else if (has(NearMatch::Kind::kOtherLinkage)) {
    finding.fix = "Declare it extern \"C\" both where it is defined and where it is used.";
  } else if (has(NearMatch::Kind::kOtherSignature)) {
    finding.fix = "Make its declaration match its definition.";
  } else if (owner == Owner::kCudaDriver) {
    finding.fix = "It needs the CUDA driver: " + advise_link("cuda", "CUDA::cuda_driver") + ".";
  } else if (starts_with_any(name,
                             {"cublas", "cusparse", "cusolver", "cufft", "curand", "nvrtc"})) {
    const std::string library(name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz")));
    const std::string part = name.starts_with("cublasLt") ? "cublasLt" : library;
    finding.fix = concat({"It needs lib", part, ": ", advise_link(part, "CUDA::" + part), "."});
  } else if (is_torchs(owner)) {
    finding.fix =
        "Define it; if it is torch's, use another function, since torch does not export this one.";
  } else if (scope_of(name).starts_with("cv::")) {
    finding.fix = "It needs OpenCV: " +
                  advice("find_package(OpenCV), then link ${OpenCV_LIBS}",
                         "add \"opencv_core\" and its other parts to libraries",
                         "add \"-lopencv_core\" and its other parts to extra_ldflags") +
                  ".";
  } else if (before(demangle(name), "(").contains("<")) {
    finding.fix =
        "Instantiate the template for these arguments where it is defined, or define it in its "
        "header.";
  }
  return finding;
}

Finding cuda_symbol(std::string_view name, const std::optional<NearMatch>& near,
                    const Circumstances& known) {
  if (near && near->kind == NearMatch::Kind::kSame) {
    return underlinked(name, Owner::kCudaRuntime, near, known);
  }
  return {Code::kCudaVersion,
          concat({known.wanted_by, " is compiled with a CUDA version whose runtime is not that of ",
                  torch_in(known), known.torch ? ", CUDA " + known.torch->cuda : "", "."}),
          known.rebuild + ", with an nvcc of torch's CUDA version."};
}

// Functions that take or give a string, and are the same in every supported torch.
bool has_kept_its_signature(std::string_view name) {
  return std::ranges::contains(
      Words{"c10::Error", "c10::Warning", "c10::detail::torchCheckFail",
            "c10::detail::torchInternalAssertFail", "torch::autograd::Node::name"},
      scope_of(name));
}

Finding torch_symbol(std::string_view name, Owner owner, const std::optional<NearMatch>& near,
                     const Circumstances& known) {
  // It returns a string, which only the new ABI shows in a name.
  const bool is_old_name = known.torch == nullptr &&
                           scope_of(name) == "torch::autograd::Node::name" &&
                           !shows_new_string_abi(name);
  const auto abi = is_old_name ? std::optional(false) : string_abi_of(name);
  // Every torch has these, in libtorch_python.so.
  if (known.torch == nullptr && name.starts_with("THPVariableClass")) {
    Finding finding = underlinked(
        name, owner, NearMatch{NearMatch::Kind::kSame, "", "libtorch_python.so"}, known);
    finding.message =
        known.wanted_by +
        " is not linked to libtorch_python.so, or is loaded before torch (missing-library).";
    finding.fix = "Import torch first. " + finding.fix;
    return finding;
  }
  if (abi && known.torch == nullptr && !known.built_for_this_torch &&
      has_kept_its_signature(name)) {
    return {Code::kCxx11Abi,
            concat({known.wanted_by, " is compiled with ", abi_flag(*abi),
                    ", but the torch that loads it most likely with the other string ABI. If not, "
                    "it is built for another version (torch-version)."}),
            known.rebuild + ", or install the build of it for this torch's ABI."};
  }
  if (abi && known.torch == nullptr && !known.built_for_this_torch) {
    // The symbol shows the binary's ABI, but torch's is not known, and signatures change too.
    return {Code::kTorchVersion,
            concat({known.wanted_by,
                    " is built for another torch than the one that loads it: another version, or "
                    "one with another string ABI (cxx11-abi) than its ",
                    abi_flag(*abi), "."}),
            known.rebuild + ", or install the torch that it was built for."};
  }
  if (abi && (known.torch == nullptr || known.torch->cxx11_abi != *abi)) {
    return string_abi(*abi, torch_in(known), true, known);
  }
  if (known.built_for_this_torch || (near && near->kind == NearMatch::Kind::kSame)) {
    return underlinked(name, owner, near, known);
  }
  return {Code::kTorchVersion,
          concat({known.wanted_by, " is built for another torch than ",
                  known.torch ? torch_in(known) : "the one that loads it", "."}),
          known.wanted_by == "it" ? known.rebuild + ", or install the torch that it was built for."
                                  : "Rebuild " + known.wanted_by + " against this torch."};
}

Finding symbol_cause(std::string_view name, const std::optional<NearMatch>& near,
                     const Circumstances& known) {
  const Owner owner = owner_of(name);
  if (name.starts_with("__cudaRegisterLinkedBinary")) {
    return {Code::kUnderlinked,
            known.wanted_by + " has relocatable device code that was never device-linked.",
            "Drop -rdc=true, or link the device code: " +
                advice("set CUDA_SEPARABLE_COMPILATION", "pass dlink=True to CUDAExtension",
                       "put -rdc=true in extra_cuda_cflags") +
                "."};
  }
  if (near && near->kind == NearMatch::Kind::kOtherAbi && owner != Owner::kStandardLibrary) {
    const bool is_torch = is_torch_library(near->place);
    const std::string provider = is_torch ? torch_in(known) : near->place;
    if ((readable(name) + readable(near->name)).contains("std::__1::")) {
      return {Code::kCxx11Abi,
              concat({"one of ", known.wanted_by, " and ", provider, " is compiled for libc++."}),
              "Recompile it without -stdlib=libc++: torch uses libstdc++."};
    }
    return string_abi(shows_new_string_abi(name), provider, is_torch, known);
  }
  if ((owner == Owner::kCudaRuntime || owner == Owner::kTorchCuda) && known.torch != nullptr &&
      known.torch->cuda.empty()) {
    return {Code::kCudaMissing,
            concat({known.wanted_by, " uses CUDA, but ", torch_in(known), " is built without it."}),
            known.rebuild + " without CUDA, or install a CUDA build of torch."};
  }
  switch (owner) {
    case Owner::kTorch:
    case Owner::kTorchCuda:
    case Owner::kTorchPython:
      return torch_symbol(name, owner, near, known);
    case Owner::kCudaRuntime:
      return cuda_symbol(name, near, known);
    case Owner::kPython:
      return {
          Code::kPythonAbi,
          known.wanted_by + " uses a symbol of Python's that the loading process does not have.",
          known.rebuild + ", with the headers of the Python that will load it."};
    case Owner::kStandardLibrary:
      if (!known.built_for_this_torch && !demangle(name).contains("std::__1::")) {
        return {Code::kLibstdcxx, known.wanted_by + " needs a newer libstdc++ than the one loaded.",
                known.rebuild + ", or update libstdc++ (conda install -c conda-forge libstdcxx)."};
      }
      break;
    default:
      // Other people's libraries have had the new ABI since GCC 5.
      if (known.torch == nullptr && string_abi_of(name) == false) {
        return string_abi(false, "the library that defines the symbol", false, known);
      }
  }
  return underlinked(name, owner, near, known);
}

}  // namespace

std::string torch_in(const Circumstances& known) {
  return known.torch == nullptr ? "the torch that loads it" : known.torch->description();
}

Finding cause_of_missing_symbol(std::string_view name, const std::optional<NearMatch>& near,
                                const Circumstances& known) {
  Finding finding = symbol_cause(name, near, known);
  finding.evidence.push_back(concat({known.wanted_by, " needs ", readable(name)}));
  if (near) {
    finding.evidence.push_back(concat({near->place, " has ", readable(near->name)}));
  }
  return finding;
}

}  // namespace torchext
