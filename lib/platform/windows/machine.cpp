#include "platform/machine.hpp"

#include "platform/windows/system.hpp"

#include <algorithm>
#include <array>
#include <bcrypt.h>
#include <bit>
#include <cpuid.h>

namespace davit::platform {
namespace {

MEMORYSTATUSEX memory_status() noexcept {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status;
}

} // namespace

int usable_cores() noexcept {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  // The mask is empty for a process that spans several groups of 64 cores.
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) != 0 && allowed != 0)
    return std::popcount(allowed);
  return std::max(1, static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

std::string processor_name() {
  constexpr unsigned first_brand_leaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned *to = &words[4 * part];
    __get_cpuid(first_brand_leaf + part, to, to + 1, to + 2, to + 3);
  }
  std::string name = reinterpret_cast<const char *>(words.data());
  name.erase(name.find_last_not_of(' ') + 1);
  name.erase(0, name.find_first_not_of(' '));
  return name.empty() ? "CPU" : name;
}

int64_t total_memory_bytes() noexcept { return static_cast<int64_t>(memory_status().ullTotalPhys); }

int64_t total_swap_bytes() noexcept {
  // Despite its name, ullTotalPageFile counts the memory too.
  const MEMORYSTATUSEX status = memory_status();
  return std::max<int64_t>(0, static_cast<int64_t>(status.ullTotalPageFile - status.ullTotalPhys));
}

int64_t available_memory_bytes() noexcept {
  return static_cast<int64_t>(memory_status().ullAvailPhys);
}

bool read_entropy(void *bytes, size_t count) noexcept {
  return BCryptGenRandom(nullptr, static_cast<UCHAR *>(bytes), static_cast<ULONG>(count),
                         BCRYPT_USE_SYSTEM_PREFERRED_RNG) >= 0;
}

} // namespace davit::platform
