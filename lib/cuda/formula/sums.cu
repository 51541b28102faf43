// Snippets for exact sums.
//
// Each thread has private bins, one for each range of exponents, and each wide enough to add the
// terms of its range with no rounding. A term costs one load and one store of shared memory
// whatever its size, so widely spread data is as quick as any. At the end the threads of a group
// turn their bins into digits and add those up. Then they round the total, or add it to a record in
// global memory if other warps have a share in it.
//
// A thread's `state` has a bit for each bin that holds something, and above those three flags. What
// it says of the bins in shared memory is filled in at the end.
#include "cuda/formula/snippet.cuh"
#include "cuda/formula/sum_limits.hpp"

namespace davit::cuda::formula {

constexpr u32 all_lanes = 0xFFFFFFFF;

// Bits 32, 33 and 34 stand for NaN, +inf and -inf.
__device__ __forceinline__ u64 flag_for(double special) {
  return u64{special != special ? 1U : special > 0 ? 2U : 4U} << 32;
}

// The lanes that share a sum are those that differ only in the bits from `first` up to `end`.
struct Group {
  u32 first;
  u32 end;

  __device__ __forceinline__ i64 sum(i64 value) const {
#pragma unroll 1
    for (u32 bit = first; bit < end; bit *= 2) value += __shfl_xor_sync(all_lanes, value, bit);
    return value;
  }
  __device__ __forceinline__ u32 any(u32 bits) const {
#pragma unroll 1
    for (u32 bit = first; bit < end; bit *= 2) bits |= __shfl_xor_sync(all_lanes, bits, bit);
    return bits;
  }
};

// Sixteen f64 bins, of 16 exponents each. The highest takes infinities and NaNs as they come.
struct Bins32 {
  static constexpr SumFormat format = f32_sums;
  static constexpr u32 step = reducing_threads * 8;
  // The shared address of this thread's first.
  u32 near;

  __device__ __forceinline__ double load(u32 bin) const {
    double total;
    asm volatile("ld.shared.f64 %0, [%1];" : "=d"(total) : "r"(near + (bin * step)));
    return total;
  }
  __device__ __forceinline__ void store(u32 bin, double total) const {
    asm volatile("st.shared.f64 [%0], %1;" : : "r"(near + (bin * step)), "d"(total));
  }

  // `own` is below `step`, so one instruction both masks the bin's offset and joins it to that.
  static __device__ __forceinline__ void add(u32 all, u32 own, float term) {
    const Bins32 bin{all + (((bit_cast<u32>(term) / ((1U << 27) / step)) & (15 * step)) | own)};
    bin.store(0, __dadd_rn(bin.load(0), term));
  }

  __device__ __forceinline__ u64 completed(u64 /*state*/) const {
    u32 used = 0;
#pragma unroll
    for (u32 bin = 0; bin < 16; ++bin) used |= __double2hiint(load(bin)) != 0 ? 1U << bin : 0;
    const double highest = load(15);
    if (isfinite(highest)) return used;
    store(15, 0);
    return used | flag_for(highest);
  }

  // Bin b counts units of 2^(16 b - 150), so two bins start in each digit and reach into the next.
  template <class Take>
  __device__ __forceinline__ void each_digit(u32 used, u32 /*own*/, const Take &take) const {
    const auto units = [&](u32 bin) {
      return __double2ll_rn(load(bin) * bit_cast<double>(u64{1023 + 150 - (16 * bin)} << 52));
    };
    const u32 pairs = (used | (used >> 1)) & 0x5555U;
    i64 carry = 0;
#pragma unroll 1
    for (u32 left = pairs | (pairs << 2); left != 0; left &= left - 1) {
      const u32 bin = __ffs(left) - 1;
      const i64 even = bin < 16 ? units(bin) : 0;
      const i64 odd = bin < 16 ? units(bin + 1) : 0;
      take(bin / 2, carry + static_cast<u32>(even) + static_cast<u32>(odd << 16));
      carry = (even >> 32) + (odd >> 16);
    }
  }
};

struct alignas(16) Bin128 {
  u64 low;
  i64 high;

  // Adds a finite term of this bin, as its signed significand and its exponent field, which for a
  // subnormal counts as 1.
  __device__ __forceinline__ void add(i64 amount, u32 exponent) {
    const u32 shift = exponent % 64;
    asm("add.cc.u64 %0, %0, %2;\naddc.u64 %1, %1, %3;"
        : "+l"(low), "+l"(high)
        : "l"(amount << shift), "l"(amount >> 1 >> (63 - shift)));
  }
};

__device__ __forceinline__ u32 exponent_of(double term) {
  return (bit_cast<u64>(term) >> 52) % 2048;
}

// For a normal number.
__device__ __forceinline__ i64 significand_of(double term) {
  constexpr u64 field = u64{2047} << 52;
  return __double2ll_rn(bit_cast<double>((bit_cast<u64>(term) & ~field) | (u64{1075} << 52)));
}

// A far bin is cleared when it is first used.
__device__ __noinline__ u64 add_far(double term, Bin128 *far, u64 state) {
  const u32 exponent = exponent_of(term);
  if (exponent == 2047) return state | flag_for(term);
  const u32 index = exponent / 64;
  Bin128 bin = (state >> index) % 2 != 0 ? far[index] : Bin128{};
  const i64 absent_bit = exponent != 0 ? 0 : term < 0 ? -(i64{1} << 52) : i64{1} << 52;
  bin.add(significand_of(term) - absent_bit, max(exponent, 1U));
  far[index] = bin;
  return state | (1U << index);
}

// Thirty-two 128-bit integers, of 64 exponents each. The eight from 2^-255 to 2^257 are near.
struct Bins64 {
  static constexpr SumFormat format = f64_sums;
  static constexpr u32 step = reducing_threads * 16;
  static constexpr u32 first_near = 12;
  static constexpr u32 near_count = 8;
  u32 near;
  Bin128 *far;

  __device__ __forceinline__ u32 address(u32 index) const {
    return near + ((index - first_near) * step);
  }
  __device__ __forceinline__ Bin128 load(u32 index) const {
    Bin128 bin;
    asm volatile("ld.shared.v2.u64 {%0, %1}, [%2];"
                 : "=l"(bin.low), "=l"(bin.high)
                 : "r"(address(index)));
    return bin;
  }
  __device__ __forceinline__ void store(u32 index, Bin128 bin) const {
    asm volatile("st.shared.v2.u64 [%0], {%1, %2};"
                 :
                 : "r"(address(index)), "l"(bin.low), "l"(bin.high));
  }

  __device__ __forceinline__ u64 add(double term, u64 state) const {
    const u32 exponent = exponent_of(term);
    const u32 index = exponent / 64;
    if (index - first_near >= near_count)
      return bit_cast<u64>(term) << 1 == 0 ? state : add_far(term, far, state);
    Bin128 bin = load(index);
    bin.add(significand_of(term), exponent);
    store(index, bin);
    return state;
  }

  __device__ __forceinline__ u64 completed(u64 state) const {
#pragma unroll
    for (u32 index = first_near; index < first_near + near_count; ++index)
      if (const Bin128 bin = load(index); (bin.low | bin.high) != 0) state |= 1U << index;
    return state;
  }

  // Bin b starts at digit 2 b, and its high half lies with the next bin's low half.
  template <class Take>
  __device__ __forceinline__ void each_digit(u32 used, u32 own, const Take &take) const {
    i64 carry = 0;
#pragma unroll 1
    for (u64 left = used | (u64{used} << 1); left != 0; left &= left - 1) {
      const u32 index = __ffsll(left) - 1;
      Bin128 bin{};
      if ((u64{own} >> index) % 2 != 0)
        bin = index - first_near < near_count ? load(index) : far[index];
#pragma unroll 1
      for (u32 half = 0; half < 2; ++half, bin.low >>= 32, carry >>= 32)
        take((2 * index) + half,
             i64{static_cast<u32>(bin.low)} + (half == 0 ? static_cast<u32>(carry) : carry));
      carry = bin.high;
    }
  }
};

// Hands `take` the digits of a group's sum, lowest first, and gives its flags. The whole warp calls
// this, and visits every bin that any of its lanes has used.
template <class Bins, class Take>
__device__ __forceinline__ u32 add_up(Bins bins, u64 state, Group group, const Take &take) {
  state = bins.completed(state);
  const auto own = static_cast<u32>(state);
  bins.each_digit(Group{1, warp_threads}.any(own), own,
                  [&](u32 place, i64 amount) { take(place, group.sum(amount)); });
  const auto flags = static_cast<u32>(state >> 32);
  return __any_sync(all_lanes, flags != 0) ? group.any(flags) : 0;
}

template <class Bins>
__device__ __noinline__ double round_sum(Bins bins, u64 state, Group group, bool is_to_odd) {
  exact_sum::Rounder rounder;
  const u32 flags =
      add_up(bins, state, group, [&](u32 place, i64 amount) { rounder.add(place, amount); });
  return exact_sum::with_specials(rounder.result(Bins::format.lowest_exponent, is_to_odd),
                                  (flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0);
}

// `record` is 0 in all but one lane of the group. Only single digits are added to it, so that 2^31
// warps can share it.
template <class Bins>
__device__ __noinline__ void record_sum(Bins bins, u64 state, Group group, u64 record) {
  const auto add = [&](u32 word, i64 amount) {
    if (record != 0 && amount != 0)
      asm volatile("red.global.add.u64 [%0], %1;" : : "l"(record + (8 * word)), "l"(amount));
  };
  i64 carry = 0;
  u32 next = 0;
  const u32 flags = add_up(bins, state, group, [&](u32 place, i64 amount) {
    if (next != place) add(next, carry);
    carry = (next == place ? carry : 0) + amount;
    add(place, exact_sum::take_digit(carry));
    next = place + 1;
  });
  add(next, carry);
#pragma unroll 1
  for (u32 flag = 0; (flags >> flag) != 0; ++flag)
    add(Bins::format.record_words - 4 + flag, (flags >> flag) % 2);
}

// The copies of one sum's record, which lie one after another.
template <class Bins>
struct Records {
  static constexpr u32 words = Bins::format.record_words;
  const i64 *first;
  u32 count;

  __device__ __forceinline__ i64 total(u32 word) const {
    __builtin_assume(__isGlobal(first));
    i64 sum = 0;
#pragma unroll 4
    for (u32 copy = 0; copy < count && word < words; ++copy) sum += first[(copy * words) + word];
    return sum;
  }
};

__device__ __forceinline__ u32 own_lane() { return threadIdx.x % warp_threads; }

// A whole warp calls this for one sum.
template <class Bins>
__device__ __noinline__ double round_records(Records<Bins> records, bool is_to_odd) {
  constexpr u32 digits = Records<Bins>::words - 4;
  exact_sum::Rounder rounder;
  u32 flags = 0;
#pragma unroll 1
  for (u32 start = 0; start < records.words; start += warp_threads) {
    const i64 own = records.total(start + own_lane());
#pragma unroll 1
    for (u32 left = __ballot_sync(all_lanes, own != 0); left != 0; left &= left - 1) {
      const u32 lane = __ffs(left) - 1;
      const i64 amount = __shfl_sync(all_lanes, own, lane);
      if (start + lane < digits)
        rounder.add(start + lane, amount);
      else
        flags |= 1U << (start + lane - digits);
    }
  }
  return exact_sum::with_specials(rounder.result(Bins::format.lowest_exponent, is_to_odd),
                                  (flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0);
}

// The first two inputs are where the bins lie, and the third is the state.
template <class Bins>
__device__ __forceinline__ Bins given_bins() {
  if constexpr (sizeof(Bins) == 4)
    return {input<u32, 0>()};
  else
    return {input<u32, 0>(), input<Bin128 *, 1>()};
}

__device__ __forceinline__ Group given_group() { return {input<u32, 3>(), input<u32, 4>()}; }

template <class Bins>
__device__ __forceinline__ Records<Bins> given_records() {
  return {input<const i64 *, 0>(), input<u32, 1>()};
}

DAVIT_SNIPPET(sum_add_f32) { Bins32::add(input<u32, 0>(), input<u32, 1>(), input<float, 2>()); }
DAVIT_SNIPPET(sum_add_f64) {
  output<0>(given_bins<Bins64>().add(input<double, 3>(), input<u64, 2>()));
}

#define DAVIT_SUMS(name, Bins)                                                                 \
  DAVIT_SNIPPET(sum_round_##name) {                                                            \
    output<0>(round_sum(given_bins<Bins>(), input<u64, 2>(), given_group(), input<u32, 5>())); \
  }                                                                                            \
  DAVIT_SNIPPET(sum_record_##name) {                                                           \
    record_sum(given_bins<Bins>(), input<u64, 2>(), given_group(), input<u64, 5>());           \
  }                                                                                            \
  DAVIT_SNIPPET(records_round_##name) {                                                        \
    output<0>(round_records(given_records<Bins>(), input<u32, 2>()));                          \
  }
DAVIT_SUMS(f32, Bins32)
DAVIT_SUMS(f64, Bins64)

// A whole warp writes one partial sum.
DAVIT_SNIPPET(records_write) {
  const auto records = given_records<Bins64>();
  auto *const words = input<i64 *, 2>();
#pragma unroll 1
  for (u32 word = own_lane(); word < records.words; word += warp_threads)
    words[word] = records.total(word);
  __syncwarp();
  if (own_lane() == 0) exact_sum::normalize(words);
}

__device__ __noinline__ double round_partial(const i64 *words, bool is_to_odd) {
  return exact_sum::round_partial_sum(words, is_to_odd);
}

// Gives 0 for a null address.
DAVIT_SNIPPET(partial_sum_round) {
  const auto *const words = input<const i64 *, 0>();
  const bool is_to_odd = input<u32, 1>();
  output<0>(words == nullptr ? 0 : round_partial(words, is_to_odd));
}

} // namespace davit::cuda::formula
