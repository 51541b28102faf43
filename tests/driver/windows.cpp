#include "system.hpp"

#include <windows.h>

namespace stand_in {

std::optional<std::string> environment_variable(const char *name) {
  std::string value(GetEnvironmentVariableA(name, nullptr, 0), '\0');
  if (value.empty()) return std::nullopt;
  value.resize(GetEnvironmentVariableA(name, value.data(), static_cast<DWORD>(value.size())));
  return value;
}

void *allocate_aligned(std::size_t alignment, std::size_t size) {
  return _aligned_malloc(size, alignment);
}

void free_aligned(void *bytes, std::size_t size) {
  SecureZeroMemory(bytes, size);
  _aligned_free(bytes);
}

void *map_pages(std::size_t size) {
  return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void unmap_pages(void *bytes, std::size_t /*size*/) { VirtualFree(bytes, 0, MEM_RELEASE); }

int at_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) { return 0; }

} // namespace stand_in
