#include "platform/shared_library.hpp"

#include <dlfcn.h>

namespace davit::platform {

void *open_library(const char *name, std::string &failure) {
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const char *words = dlerror();
    failure = words != nullptr ? words : name;
  }
  return library;
}

void *find_symbol(void *library, const char *name) noexcept { return dlsym(library, name); }

} // namespace davit::platform
