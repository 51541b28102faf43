// What the stand-in needs of the system.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace stand_in {

std::optional<std::string> environment_variable(const char *name);

void *allocate_aligned(std::size_t alignment, std::size_t size);
// Spoils the contents first.
void free_aligned(void *bytes, std::size_t size);
// Memory that costs nothing until it is touched, or null.
void *map_pages(std::size_t size);
void unmap_pages(void *bytes, std::size_t size);

// As pthread_atfork.
int at_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

} // namespace stand_in
