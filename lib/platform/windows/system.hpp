// The Windows API, and its text. Only files of this folder include it, as its macros take many
// names.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <string>
#include <string_view>

namespace davit::platform {

// What is ill-formed becomes U+FFFD.
std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

// A path as the API wants it: from the root, with backslashes, and marked if it is long.
std::wstring absolute_path(std::string_view path);

// The system's words for a value of GetLastError, and the number.
std::string describe_system_error(DWORD code);

} // namespace davit::platform
