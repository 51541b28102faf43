#include "platform/files.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace davit::platform {

bool is_file(const std::string &path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::optional<std::string> read_file(const char *path, std::string &failure) {
  const auto failed = [&] {
    failure = std::generic_category().message(errno);
    return std::nullopt;
  };
  struct stat status{};
  if (stat(path, &status) != 0) return failed();
  // Asked before opening, which can wait for ever on a pipe.
  if (!S_ISREG(status.st_mode)) {
    failure = "it is not a regular file";
    return std::nullopt;
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE *)> file(std::fopen(path, "rbe"), std::fclose);
  if (!file) return failed();
  std::string bytes(static_cast<size_t>(status.st_size), '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) return failed();
  return bytes;
}

} // namespace davit::platform
