#include "platform/files.hpp"

#include "platform/windows/system.hpp"

#include <algorithm>
#include <memory>

namespace davit::platform {

bool is_file(const std::string &path) {
  const DWORD attributes = GetFileAttributesW(absolute_path(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

std::optional<std::string> read_file(const char *path, std::string &failure) {
  const auto failed = [&] {
    failure = describe_system_error(GetLastError());
    return std::nullopt;
  };
  const std::wstring name = absolute_path(path);
  // With that flag a folder opens too, and can be told from a file that is forbidden.
  HANDLE file = CreateFileW(name.c_str(), GENERIC_READ,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                            OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) return failed();
  const std::unique_ptr<void, decltype(&CloseHandle)> closer(file, CloseHandle);
  BY_HANDLE_FILE_INFORMATION facts{};
  const bool is_on_disk = GetFileType(file) == FILE_TYPE_DISK;
  if (is_on_disk && GetFileInformationByHandle(file, &facts) == 0) return failed();
  if (!is_on_disk || (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    failure = "it is not a regular file";
    return std::nullopt;
  }

  std::string bytes(size_t{facts.nFileSizeHigh} << 32U | facts.nFileSizeLow, '\0');
  size_t done = 0;
  for (DWORD got = 1; got != 0 && done < bytes.size(); done += got) {
    const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, size_t{1} << 30U));
    if (ReadFile(file, bytes.data() + done, wanted, &got, nullptr) == 0) return failed();
  }
  bytes.resize(done);
  return bytes;
}

} // namespace davit::platform
