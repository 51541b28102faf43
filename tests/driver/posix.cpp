#include "system.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

namespace stand_in {

std::optional<std::string> environment_variable(const char *name) {
  const char *value = std::getenv(name);
  if (!value) return std::nullopt;
  return value;
}

void *allocate_aligned(std::size_t alignment, std::size_t size) {
  void *bytes = nullptr;
  return posix_memalign(&bytes, alignment, size) == 0 ? bytes : nullptr;
}

void free_aligned(void *bytes, std::size_t size) {
  explicit_bzero(bytes, size);
  std::free(bytes);
}

void *map_pages(std::size_t size) {
  void *bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return bytes == MAP_FAILED ? nullptr : bytes;
}

void unmap_pages(void *bytes, std::size_t size) { munmap(bytes, size); }

int at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  return pthread_atfork(before, in_parent, in_child);
}

} // namespace stand_in
