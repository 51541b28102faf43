#include "platform/windows/system.hpp"

#include <array>

namespace davit::platform {

std::wstring to_utf16(std::string_view text) {
  // No byte gives more than one unit.
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  // No unit gives more than three bytes.
  std::string narrow(3 * text.size(), '\0');
  const int size = static_cast<int>(text.size());
  narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), 3 * size, nullptr,
                                    nullptr));
  return narrow;
}

std::wstring absolute_path(std::string_view path) {
  const std::wstring given = to_utf16(path);
  std::wstring full(GetFullPathNameW(given.c_str(), 0, nullptr, nullptr), L'\0');
  const DWORD length =
      GetFullPathNameW(given.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr);
  // Then whatever is done with the path fails, and says why.
  if (length == 0 || length >= full.size()) return given;
  full.resize(length);
  if (length < MAX_PATH || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)"))
    return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::string describe_system_error(DWORD code) {
  std::array<wchar_t, 512> buffer{};
  constexpr DWORD on_one_line =
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  FormatMessageW(on_one_line, nullptr, code, 0, buffer.data(), buffer.size(), nullptr);
  std::string words = to_utf8(buffer.data());
  words.erase(words.find_last_not_of(". \r\n") + 1);
  return "error " + std::to_string(code) + (words.empty() ? "" : ", " + words);
}

} // namespace davit::platform
