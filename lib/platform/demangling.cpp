#include "platform/shared_library.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace davit::platform {

// Device code is mangled in this one way on every system.
std::string demangled(const std::string &symbol) {
  // Without this, a function called "f" would be read as the type float.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void *)> spelled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return spelled ? spelled.get() : symbol;
}

} // namespace davit::platform
