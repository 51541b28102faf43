// Files, named in UTF-8.
#pragma once

#include <optional>
#include <string>

namespace davit::platform {

bool is_file(const std::string &path);
// All of a regular file. Nothing on failure, with the system's words in `failure`.
std::optional<std::string> read_file(const char *path, std::string &failure);

} // namespace davit::platform
