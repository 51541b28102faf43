/* As much of this header as the tests use. */
#ifndef DAVIT_TESTS_DLFCN_H
#define DAVIT_TESTS_DLFCN_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { RTLD_LOCAL = 0, RTLD_NOW = 1, RTLD_NOLOAD = 2 };

static inline void *dlopen(const char *path, int flags) {
  return flags & RTLD_NOLOAD ? GetModuleHandleA(path) : LoadLibraryA(path);
}

static inline void *dlsym(void *library, const char *name) {
  return (void *)GetProcAddress(library, name);
}

static inline int dlclose(void *library) { return FreeLibrary(library) ? 0 : -1; }

#endif
