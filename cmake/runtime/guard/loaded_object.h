// What the load guard reads of the libraries in this process, and changes in its own.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <string>

#include "../shared/notes.h"

namespace {

using Address = ElfW(Addr);

template <typename T>
T* at_address(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The library that holds this address; nothing for a null one.
const link_map* object_of(const void* address) {
  Dl_info info;
  void* object = nullptr;
  dladdr1(address, &info, &object, RTLD_DL_LINKMAP);
  return static_cast<const link_map*>(object);
}

const link_map* own_object() { return object_of(reinterpret_cast<void*>(&own_object)); }

// A library that is loaded already; this loads none.
class Loaded {
 public:
  explicit Loaded(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) {}
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;
  ~Loaded() {
    if (handle_ != nullptr) {
      dlclose(handle_);
    }
  }

  template <typename T = void>
  T* symbol(const char* name) const {
    return reinterpret_cast<T*>(handle_ == nullptr ? nullptr : dlsym(handle_, name));
  }

  const link_map* object() const {
    link_map* object = nullptr;
    void* result = static_cast<void*>(&object);
    return handle_ != nullptr && dlinfo(handle_, RTLD_DI_LINKMAP, result) == 0 ? object : nullptr;
  }

 private:
  void* handle_;
};

Address dynamic_value(const link_map& object, long tag) {
  const ElfW(Dyn)* entry = object.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
    ++entry;
  }
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

const char* dynamic_strings(const link_map& object) {
  // On most CPUs the dynamic loader has made this address absolute.
  const Address strings = dynamic_value(object, DT_STRTAB);
  return at_address<const char>(strings < object.l_addr ? object.l_addr + strings : strings);
}

// Whether a symbol that this library imports or exports has `text` in its name.
bool has_own_symbol_with(const char* text) {
  const link_map& object = *own_object();
  return memmem(dynamic_strings(object), dynamic_value(object, DT_STRSZ), text,
                std::strlen(text)) != nullptr;
}

template <typename Visitor>
void for_each_needed(const link_map& object, Visitor visit) {
  for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) {
      visit(dynamic_strings(object) + entry->d_un.d_val);
    }
  }
}

// Stores the namespace note of this library. It goes by segments, because patchelf moves notes.
int find_namespace_note(dl_phdr_info* object, size_t /*size*/, void* text) {
  if (object->dlpi_addr != own_object()->l_addr) {
    return 0;
  }
  for (const auto* part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
       ++part) {
    const char* segment = at_address<const char>(object->dlpi_addr + part->p_vaddr);
    const size_t size = part->p_type == PT_NOTE ? part->p_filesz : 0;
    const shared::Note note =
        shared::find_note(segment, size, part->p_align, shared::kNamespaceNote);
    if (note.offset != 0 && note.offset + note.size <= size) {
      static_cast<std::string*>(text)->assign(segment + note.offset, note.size);
    }
  }
  return 1;
}

bool make_writable(Address start, size_t size) {
  const Address page = start & ~static_cast<Address>(getpagesize() - 1);
  // The page may hold code too; a hardened system refuses that, and keeps code apart.
  return mprotect(at_address<void>(page), start + size - page,
                  PROT_READ | PROT_WRITE | PROT_EXEC) == 0 ||
         mprotect(at_address<void>(page), start + size - page, PROT_READ | PROT_WRITE) == 0;
}

// Makes every entry of this library's DT_INIT_ARRAY or DT_FINI_ARRAY do nothing.
void blank_array(long tag, long size_tag) {
  const link_map& object = *own_object();
  const Address start = object.l_addr + dynamic_value(object, tag);
  const Address size = dynamic_value(object, size_tag);
  if (size != 0 && make_writable(start, size)) {
    for (Address entry = start; entry < start + size; entry += sizeof entry) {
      *at_address<void (*volatile)()>(entry) = [] {};
    }
  }
}

// Makes dlsym give `replacement` for a function that this library exports.
void redirect_export(const char* name, void* (*replacement)()) {
  const link_map& object = *own_object();
  const void* function = Loaded(object.l_name).symbol(name);
  Dl_info info;
  void* entry = nullptr;
  if (function != nullptr && dladdr1(function, &info, &entry, RTLD_DL_SYMENT) != 0 &&
      entry != nullptr && std::strcmp(info.dli_fname, object.l_name) == 0 &&
      make_writable(reinterpret_cast<Address>(entry), sizeof(ElfW(Sym)))) {
    static_cast<ElfW(Sym)*>(entry)->st_value =
        reinterpret_cast<Address>(replacement) - object.l_addr;
  }
}

}  // namespace
