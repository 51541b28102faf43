// fma and fmaf for processors without the instruction. They take the place of MinGW's, which round
// more than once and would change the random stream.
#include <bit>
#include <cmath>
#include <cstdint>

namespace {

// The product is exact in Wide. The sum is rounded to odd there, which leaves a trace of whatever
// was lost, so that narrowing it gives what one rounding would.
template <class Wide, class WideBits, class Real>
Real fused_multiply_add(Real a, Real b, Real c) {
  static_assert(sizeof(Wide) == 2 * sizeof(Real));
  const Wide product = Wide{a} * Wide{b};
  const Wide sum = product + Wide{c};
  auto bits = std::bit_cast<WideBits>(sum);
  if (bits % 2 == 0) {
    // Knuth's exact error of a sum. It is NaN, and so neither sign, if the sum is not finite.
    const Wide share_of_c = sum - product;
    const Wide lost = (product - (sum - share_of_c)) + (Wide{c} - share_of_c);
    const Wide outward = sum < 0 ? -lost : lost;
    if (outward > 0) ++bits;
    if (outward < 0) --bits;
  }
  return static_cast<Real>(std::bit_cast<Wide>(bits));
}

} // namespace

extern "C" float fmaf(float a, float b, float c) {
  return fused_multiply_add<double, uint64_t>(a, b, c);
}

extern "C" double fma(double a, double b, double c) {
  return fused_multiply_add<__float128, __uint128_t>(a, b, c);
}
