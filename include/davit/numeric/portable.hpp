// What lets one source compile for the CPU, under nvcc and under NVRTC, which has no standard
// headers. Nothing in this folder includes one.
#ifndef DAVIT_NUMERIC_PORTABLE_HPP
#define DAVIT_NUMERIC_PORTABLE_HPP

// Always inlined: a copy left out of line in a file built for AVX-512 could be the one that the
// linker keeps for every caller.
#if defined(__CUDACC_RTC__)
#define DAVIT_NUMERIC __device__ __forceinline__
#elif defined(__CUDACC__)
#define DAVIT_NUMERIC __host__ __device__ __forceinline__
#elif defined(_MSC_VER)
#define DAVIT_NUMERIC __forceinline
#else
#define DAVIT_NUMERIC inline __attribute__((always_inline))
#endif

// For a long path that is seldom taken, so that its callers stay short.
#if defined(__CUDACC_RTC__)
#define DAVIT_NUMERIC_RARE __device__ __noinline__
#elif defined(__CUDACC__)
#define DAVIT_NUMERIC_RARE __host__ __device__ __noinline__
#elif defined(_MSC_VER)
#define DAVIT_NUMERIC_RARE __declspec(noinline)
#else
#define DAVIT_NUMERIC_RARE __attribute__((noinline))
#endif

namespace davit::numeric {

// The types of <cstdint>. A 64-bit one is `long` wherever that has 64 bits, as it is there.
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using i32 = int;
#if defined(__LP64__) && !defined(__APPLE__)
using u64 = unsigned long;
using i64 = long;
#else
using u64 = unsigned long long;
using i64 = long long;
#endif

template <class To, class From>
DAVIT_NUMERIC To bit_cast(const From &from) {
  static_assert(sizeof(To) == sizeof(From));
#if defined(__CUDACC__)
  To to;
  memcpy(&to, &from, sizeof to); // built in for device code
  return to;
#else
  return __builtin_bit_cast(To, from);
#endif
}

} // namespace davit::numeric

#endif
