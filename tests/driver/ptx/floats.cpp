// Arithmetic in f32 and f64, by the host's own IEEE operations.
#include "floats.hpp"

#include <cmath>

namespace ptx {
namespace {

#if defined(__x86_64__) && defined(_WIN32)
// MinGW's fma rounds twice.
[[gnu::target("fma")]] float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
[[gnu::target("fma")]] double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
#else
float fused(float a, float b, float c) { return std::fma(a, b, c); }
double fused(double a, double b, double c) { return std::fma(a, b, c); }
#endif

template <class Real, class Compute>
Handler on_reals() {
  const auto apply = [](auto... bits) {
    return result_bits(Compute{}(real_of<Real>(bits)...), real_of<Real>(bits)...);
  };
  using Apply = decltype(apply);
  if constexpr (std::is_invocable_v<Compute, Real>)
    return each([](Form, u64 a) { return Apply{}(a); });
  else if constexpr (std::is_invocable_v<Compute, Real, Real>)
    return each([](Form, u64 a, u64 b) { return Apply{}(a, b); });
  else
    return each([](Form, u64 a, u64 b, u64 c) { return Apply{}(a, b, c); });
}

template <class Compute>
Handler on_reals(Type type, Compute) {
  return type.bits == 32 ? on_reals<float, Compute>() : on_reals<double, Compute>();
}

// The mode changes in steps of its own, so the compiler cannot move arithmetic across the change.
void emit_rounding(Decoder &in, u32 rounding) {
  const Handler set = [](Warp &, const Step &step, Mask) {
    std::fesetround(
        std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[step.form.option]);
  };
  in.emit(set, {}, {}, {Type{}, rounding});
}

void emit_arithmetic(Decoder &in, Handler run, Type type, std::size_t sources, u32 rounding = 0) {
  const bool flushes = in.take("ftz");
  const bool saturates = type.bits == 32 && in.take("sat");
  if (!flushes && !saturates && !rounding) return in.emit_uniform(run, type, sources);
  std::array<Slot, 3> from;
  for (std::size_t i = 0; i < sources; ++i) {
    from[i] = in.source(i + 1, type);
    if (flushes) from[i] = emit_flush(in, from[i], type);
  }
  if (rounding) emit_rounding(in, rounding);
  Slot value = in.emit_value(run, type.bits, {from[0], from[1], from[2]}, type);
  if (rounding) emit_rounding(in, 0);
  if (flushes) value = emit_flush(in, value, type);
  if (saturates) value = emit_saturate(in, value, type);
  in.emit(copy_value, in.result(type.bits), {value});
}

template <std::size_t sources, class Compute>
void exact(Decoder &in, Compute compute, u32 rounding = 0) {
  const Type type = take_float_type(in);
  emit_arithmetic(in, on_reals(type, compute), type, sources, rounding);
}

u32 optional_rounding(Decoder &in) { return in.take_any({"rn", "rz", "rm", "rp"}).value_or(0); }
u32 required_rounding(Decoder &in) { return in.take_one({"rn", "rz", "rm", "rp"}); }

// The farther of the two floats around the value. That is under one ulp off, which every
// approximate instruction is allowed.
float farther(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || !std::isnormal(nearest)) return nearest;
  const auto other =
      real_of<float>(bits_of(nearest) + (std::abs(nearest) < std::abs(value) ? 1 : -1));
  return std::isnormal(other) ? other : nearest;
}

template <class Compute>
void approximate(Decoder &in, Compute) {
  in.take_one({"approx"});
  const Type type = take_float_type(in);
  if (type.bits == 32) {
    const auto off = [](float a) { return farther(Compute{}(double{a})); };
    return emit_arithmetic(in, on_reals<float, decltype(off)>(), type, 1);
  }
  if (!in.take("ftz")) {
    const auto off = [](double a) {
      const double value = Compute{}(a);
      return std::isnormal(value) ? real_of<double>(bits_of(value) ^ 1) : value;
    };
    return emit_arithmetic(in, on_reals<double, decltype(off)>(), type, 1);
  }
  // This form reads and writes only the upper word.
  const Handler upper = each([](Form, u64 a) {
    const double value = Compute{}(real_of<double>(a & ~low_bits(32)));
    return (value == value ? bits_of(value) : low_bits(63)) & ~low_bits(32);
  });
  const Slot value = in.emit_value(upper, 64, {emit_flush(in, in.source(1, type), type)});
  in.emit(copy_value, in.result(64), {emit_flush(in, value, type)});
}

template <class Compute>
void exact_or_approximate(Decoder &in, Compute compute) {
  if (const auto rounding = in.take_any({"rn", "rz", "rm", "rp"}))
    exact<1>(in, compute, *rounding);
  else
    approximate(in, compute);
}

void divide(Decoder &in) {
  const auto rough = in.take_any({"approx", "full"});
  if (!rough) return exact<2>(in, [](auto a, auto b) { return a / b; }, required_rounding(in));
  in.take_one({"f32"});
  const auto full = [](float a, float b) { return farther(double{a} / b); };
  // It multiplies by a reciprocal, which underflows.
  const auto quick = [](float a, float b) {
    return std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : farther(double{a} / b);
  };
  const Handler run =
      *rough ? on_reals<float, decltype(full)>() : on_reals<float, decltype(quick)>();
  emit_arithmetic(in, run, {Kind::real, 32}, 2);
}

void multiply_add(Decoder &in) {
  exact<3>(in, [](auto a, auto b, auto c) { return fused(a, b, c); }, required_rounding(in));
}

// Minus zero is the lesser zero.
template <bool is_max, bool keeps_nan>
struct Extreme {
  template <class Real>
  Real operator()(Real a, Real b) const {
    if (std::isnan(a)) return keeps_nan ? a : b;
    if (std::isnan(b)) return keeps_nan ? b : a;
    return (a == b ? std::signbit(a) : a < b) == is_max ? b : a;
  }
};

template <bool is_max>
void extreme(Decoder &in) {
  if (in.take("NaN"))
    exact<2>(in, Extreme<is_max, true>{});
  else
    exact<2>(in, Extreme<is_max, false>{});
}

void copy_sign(Decoder &in) {
  const Handler run = each([](Form form, u64 a, u64 b) { return a ^ ((a ^ b) & form.all >> 1); });
  in.emit_uniform(run, take_float_type(in), 2);
}

template <class Real>
Handler class_test() {
  return each([](Form form, u64 bits) {
    const int kind = std::fpclassify(real_of<Real>(bits));
    // PTX counts zero as normal.
    return std::array{
        kind != FP_INFINITE && kind != FP_NAN, kind == FP_INFINITE, kind != FP_NAN, kind == FP_NAN,
        kind == FP_NORMAL || kind == FP_ZERO,  kind == FP_SUBNORMAL}[form.option];
  });
}

void test_class(Decoder &in) {
  const u32 test =
      in.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const Type type = take_float_type(in);
  in.emit(type.bits == 32 ? class_test<float>() : class_test<double>(), in.result(1),
          {in.source(1, type)}, {type, test});
}

} // namespace

Type take_float_type(Decoder &in) { return {Kind::real, 32U << in.take_one({"f32", "f64"})}; }

Slot emit_flush(Decoder &in, Slot value, Type type) {
  const Handler run = each([](Form form, u64 a) {
    const u64 magnitude = a & form.all >> 1;
    return magnitude >> (form.bits == 32 ? 23 : 52) ? a : a ^ magnitude;
  });
  return in.emit_value(run, type.bits, {value}, type);
}

Slot emit_saturate(Decoder &in, Slot value, Type type) {
  // Floats from zero to infinity are in the order of their bits, and all others come after.
  const bool is_half = type.bits == 16 && type.kind == Kind::real;
  if (type.bits < 32 && !is_half) in.fail(".sat is not modelled here");
  u64 one = type.bits == 32 ? bits_of(1.0F) : bits_of(1.0);
  u64 infinity = type.bits == 32 ? bits_of(HUGE_VALF) : bits_of(HUGE_VAL);
  if (is_half) {
    one = 0x3c00;
    infinity = 0x7c00;
  }
  const Handler run =
      each([](Form, u64 a, u64 most, u64 last) { return a > last ? 0 : std::min(a, most); });
  return in.emit_value(run, type.bits, {value, in.constant(one), in.constant(infinity)});
}

Opcodes float_opcodes() {
  return {
      {"add",
       [](Decoder &in) {
         exact<2>(in, [](auto a, auto b) { return a + b; }, optional_rounding(in));
       }},
      {"sub",
       [](Decoder &in) {
         exact<2>(in, [](auto a, auto b) { return a - b; }, optional_rounding(in));
       }},
      {"mul",
       [](Decoder &in) {
         exact<2>(in, [](auto a, auto b) { return a * b; }, optional_rounding(in));
       }},
      {"fma", multiply_add},
      {"mad", multiply_add},
      {"div", divide},
      {"abs", [](Decoder &in) { exact<1>(in, [](auto a) { return std::abs(a); }); }},
      {"neg", [](Decoder &in) { exact<1>(in, [](auto a) { return -a; }); }},
      {"min", extreme<false>},
      {"max", extreme<true>},
      {"copysign", copy_sign},
      {"testp", test_class},
      {"sqrt", [](Decoder &in) { exact_or_approximate(in, [](auto a) { return std::sqrt(a); }); }},
      {"rcp", [](Decoder &in) { exact_or_approximate(in, [](auto a) { return 1 / a; }); }},
      {"rsqrt", [](Decoder &in) { approximate(in, [](double a) { return 1 / std::sqrt(a); }); }},
      {"ex2", [](Decoder &in) { approximate(in, [](double a) { return std::exp2(a); }); }},
      {"lg2", [](Decoder &in) { approximate(in, [](double a) { return std::log2(a); }); }},
  };
}

} // namespace ptx
