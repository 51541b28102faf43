// Bounds the error of the normal formulas against exact Box-Muller on the same rounded inputs.
//
// A normal is radius times direction, and each comes from a word of its own. So for f32 every value
// of each is tried, and the worst of both are combined into a bound for all 2^64 pairs of words.
#include <davit/numeric/normal.hpp>
#include <davit/numeric/philox.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numbers>

using namespace davit::numeric;

namespace {

// `Exact` is a wider type, in which libm is good enough to judge.
template <class Math, class Exact>
class Errors {
  using Real = typename Math::Real;
  using Bits = typename Math::Bits;

public:
  void try_bits(Bits bits) {
    const Real radius = normal_radius<Math>(bits);
    const Pair<Math> direction = normal_direction<Math>(bits);
    finite_ = finite_ && std::isfinite(radius + direction.even + direction.odd);

    const Exact exact = exact_radius(bits);
    const Exact error = std::abs(radius - exact);
    Exact &worst = radius_[exact < band_tops_[0] ? 0 : 1];
    worst = std::max(worst, error / std::max<Exact>(1, exact));
    if (exact > 0) relative_radius_ = std::max(relative_radius_, error / exact);

    const Exact angle = 2 * std::numbers::pi_v<Exact> * rounded_unit(bits);
    note_direction(direction.even, std::cos(angle));
    note_direction(direction.odd, std::sin(angle));
  }

  bool report(const char *name, double limit) const {
    const double rounding = std::numeric_limits<Real>::epsilon() / 2;
    const auto bound =
        static_cast<double>(std::max(radius_[0] + direction_[0], radius_[1] + direction_[1])) +
        rounding;
    const double reach = normal_radius<Math>(0);
    std::printf("%s: error at most %.3g of max(1, |x|), limit %.3g; radius within %.3g of itself, "
                "and up to %.3f\n",
                name, bound, limit, static_cast<double>(relative_radius_), reach);
    return finite_ && bound <= limit && relative_radius_ <= limit && reach > 6.5;
  }

private:
  static Exact rounded_unit(Bits bits) {
    constexpr Real scale = sizeof(Bits) == 4 ? 0x1p-32F : 0x1p-64F;
    return std::fma(static_cast<Real>(bits), scale, scale / 2);
  }
  static Exact exact_radius(Bits bits) { return std::sqrt(-2 * std::log(rounded_unit(bits))); }

  // A band's largest radius makes the most of an error in the direction.
  void note_direction(Real ours, Exact exact) {
    for (int band = 0; band < 2; ++band)
      direction_[band] =
          std::max(direction_[band],
                   std::abs(ours - exact) / std::max(1 / band_tops_[band], std::abs(exact)));
  }

  // Small radii and large ones err differently, so each band has its own bound.
  Exact band_tops_[2] = {2.5, exact_radius(0)};
  Exact radius_[2] = {};
  Exact direction_[2] = {};
  Exact relative_radius_ = 0;
  bool finite_ = true;
};

bool check_f32() {
  Errors<Math32, double> errors;
  // Words above 2^24 round to a float first, so one word for each float stands for them all.
  for (u32 word = 0; word < 1U << 24; ++word) errors.try_bits(word);
  for (u32 bits = bit_cast<u32>(0x1p24F); bits < bit_cast<u32>(0x1p32F); ++bits)
    errors.try_bits(static_cast<u32>(bit_cast<float>(bits)));
  errors.try_bits(~0U);
  return errors.report("f32, every input", 2e-6);
}

bool check_f64() {
  if constexpr (std::numeric_limits<long double>::digits < 64) {
    std::puts("f64 not checked: long double is too narrow here to judge it");
    return true;
  }
  Errors<Math64, long double> errors;
  const RoundKeys keys = round_keys(1);
  for (u32 i = 0; i < 1U << 19; ++i) {
    const Block block = philox(counter_of(Domain::plain, 0, i), keys);
    const u64 anywhere = join_words(block.word[0], block.word[1]);
    // Every distance from the ends and from each quarter turn, where a result nears zero.
    const u64 distance = join_words(block.word[2], block.word[3]) >> (i % 64);
    const u64 quarter = u64{i / 64 % 4} << 62;
    for (const u64 bits : {anywhere, quarter + distance, quarter - 1 - distance})
      errors.try_bits(bits);
  }
  return errors.report("f64, sampled", 1e-14);
}

} // namespace

int main() {
  const bool f32 = check_f32();
  const bool f64 = check_f64();
  return f32 && f64 ? 0 : 1;
}
