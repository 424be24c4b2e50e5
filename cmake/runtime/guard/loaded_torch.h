// What the load guard can learn about the torch in this process, with or without Python.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

#include "../shared/install.h"
#include "loaded_object.h"

namespace {

std::string parent(const std::string& path) { return path.substr(0, path.rfind('/')); }

// conda's libc10.so is not in the Python package, so the module torch._C says where that is.
std::string torch_folder(const link_map& c10) {
  const link_map* object = &c10;
  while (object->l_prev != nullptr) {
    object = object->l_prev;
  }
  for (; object != nullptr; object = object->l_next) {
    if (std::strstr(object->l_name, "/torch/_C.") != nullptr) {
      return parent(object->l_name);
    }
  }
  return parent(parent(c10.l_name));
}

shared::Install loaded_torch() {
  const Loaded c10("libc10.so");
  if (c10.object() == nullptr) {
    return {};
  }
  const std::string folder = torch_folder(*c10.object());
  shared::Install torch = shared::read_install(folder, folder);
  if (c10.symbol("_ZN3c108demangleB5cxx11EPKc") != nullptr) {
    torch.cxx11_abi = 1;
  } else if (c10.symbol("_ZN3c108demangleEPKc") != nullptr) {
    torch.cxx11_abi = 0;
  }
  // A libtorch has no version.py, but it links the CUDA runtime.
  const Loaded c10_cuda("libc10_cuda.so");
  if (torch.cuda.empty() && !torch.has_no_cuda && c10_cuda.object() != nullptr) {
    for_each_needed(*c10_cuda.object(), [&torch](const char* name) {
      shared::search(name, "libcudart.*[.]so[.]([0-9.]+)", &torch.cuda);
    });
  }
  return torch;
}

// A global one that was there before torch, as from LD_PRELOAD, takes the place of its own.
const link_map* torchs_openmp_runtime() {
  const Loaded torch("libtorch_cpu.so");
  const link_map* global = object_of(Loaded(nullptr).symbol("omp_get_thread_num"));
  for (const link_map* object = torch.object(); object != nullptr; object = object->l_prev) {
    if (object == global) {
      return global;
    }
  }
  return object_of(torch.symbol("omp_get_thread_num"));
}

// Torch's complaint if something else has defined this op namespace; else nothing.
// By name, not by header: the guard must load under a torch that lacks these functions. They are
// private, and their result's type is copied here, so this is only for the torch of the build.
std::string complaint_about_namespace(const std::string& name) {
#ifdef __cpp_exceptions
  // c10::RegistrationHandleRAII
  struct Registration {
    std::function<void()> undo;
    ~Registration() {
      if (undo) {
        undo();
      }
    }
  };
  const Loaded library("libtorch_cpu.so");
  const auto dispatcher = library.symbol<void*()>("_ZN3c1010Dispatcher13realSingletonEv");
  const auto register_library = library.symbol<Registration(void*, std::string, std::string)>(
      _GLIBCXX_USE_CXX11_ABI ? "_ZN3c1010Dispatcher15registerLibraryENSt7__cxx1112basic_"
                               "stringIcSt11char_traitsIcESaIcEEES6_"
                             : "_ZN3c1010Dispatcher15registerLibraryESsSs");
  try {
    if (dispatcher != nullptr && register_library != nullptr) {
      register_library(dispatcher(), name, "");
    }
  } catch (const std::exception& error) {
    return error.what();
  }
#endif
  static_cast<void>(name);
  return "";
}

// The same question through torch's stable C functions, which it has from 2.7 on.
bool is_namespace_taken(const std::string& name) {
  const Loaded library("libtorch_cpu.so");
  const auto define = library.symbol<std::int32_t(const char*, const char*, std::uint32_t, void**)>(
      "aoti_torch_library_init_def");
  const auto remove = library.symbol<std::int32_t(void*)>("aoti_torch_delete_library_object");
  void* definition = nullptr;
  if (define == nullptr || remove == nullptr) {
    return false;
  }
  if (define(name.c_str(), "", 0, &definition) != 0) {
    return true;
  }
  remove(definition);
  return false;
}

}  // namespace
