// One loop for each operation and type. Compiled once per instruction set, so it calls no inline
// function that is not forced.
#include "cpu/formula/lane_arithmetic.hpp"

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {
namespace {

#define DAVIT_OPERATION(Name, count, ...)                                           \
  struct Name {                                                                     \
    static constexpr int arity = count;                                             \
    template <class A, class V>                                                     \
    static DAVIT_NUMERIC auto of(A a, [[maybe_unused]] V b, [[maybe_unused]] V c) { \
      return __VA_ARGS__;                                                           \
    }                                                                               \
  };
DAVIT_OPERATION(Copy, 1, a)
DAVIT_OPERATION(Add, 2, a + b)
DAVIT_OPERATION(Subtract, 2, a - b)
DAVIT_OPERATION(Multiply, 2, (a * b))
DAVIT_OPERATION(Negate, 1, -a)
DAVIT_OPERATION(Abs, 1, absolute(a))
DAVIT_OPERATION(Minimum, 2, minimum(a, b))
DAVIT_OPERATION(Maximum, 2, maximum(a, b))
DAVIT_OPERATION(FloorDivide, 2, divided<false>(a, b))
DAVIT_OPERATION(Modulo, 2, divided<true>(a, b))
DAVIT_OPERATION(Divide, 2, a / b)
DAVIT_OPERATION(Fma, 3, fused(a, b, c))
DAVIT_OPERATION(Sqrt, 1, root(a))
DAVIT_OPERATION(Floor, 1, rounded_down(a))
DAVIT_OPERATION(Ceil, 1, -rounded_down(-a))
DAVIT_OPERATION(Round, 1, nearest(a))
DAVIT_OPERATION(Trunc, 1, with_sign_of(a, rounded_down(magnitude(a))))
DAVIT_OPERATION(And, 2, (a & b))
DAVIT_OPERATION(Or, 2, a | b)
DAVIT_OPERATION(Xor, 2, a ^ b)
DAVIT_OPERATION(Invert, 1, ~a)
DAVIT_OPERATION(Not, 1, a ^ 1)
DAVIT_OPERATION(ShiftLeft, 2, b > last_bit<V> ? V{} : a << (b & last_bit<V>))
DAVIT_OPERATION(ShiftRight, 2, shifted_right(a, b))
DAVIT_OPERATION(Power, 2, powers(a, b))
DAVIT_OPERATION(MultiplyHigh, 2, high_products(a, b))
DAVIT_OPERATION(Equal, 2, truth(a == b))
DAVIT_OPERATION(NotEqual, 2, truth(a != b))
DAVIT_OPERATION(Less, 2, truth(a < b))
DAVIT_OPERATION(LessEqual, 2, truth(a <= b))
DAVIT_OPERATION(Select, 3, __builtin_convertvector(a, V) != 0 ? b : c)
DAVIT_OPERATION(DownToF16, 1, down_to_f16(a))
DAVIT_OPERATION(DownToBF16, 1, numeric::bf16_down_in_high_half(a) & 0xFFFF0000U)
#undef DAVIT_OPERATION

template <class Inner, class Outer, bool IsInnerSecond>
struct Pair {
  static constexpr int arity = 3;
  template <class V>
  static DAVIT_NUMERIC V of(V a, V b, V c) {
    const V inner = Inner::of(a, b, b);
    return IsInnerSecond ? Outer::of(c, inner, c) : Outer::of(inner, c, c);
  }
};

template <class Lanes>
DAVIT_NUMERIC Lanes with_fixed_nan(Lanes reals) {
  using Bits = UnsignedOf<LaneOf<Lanes>>;
  constexpr auto nan =
      static_cast<Bits>(sizeof(Bits) == 8 ? numeric::f64_nan_bits : numeric::f32_nan_bits);
  // NOLINTNEXTLINE(misc-redundant-expression)
  return reals != reals ? bit_cast<Lanes>(Vector<Bits>{} + nan) : reals;
}

template <class Operation>
struct Storing {
  static constexpr int arity = 2;
  template <class V>
  static DAVIT_NUMERIC V of(V a, V b, V c) {
    return with_fixed_nan(Operation::of(a, b, c));
  }
};

template <class Operation, class Lane, class First = Lane>
void each(std::byte *const *values, const Wiring &wiring, size_t count) {
  constexpr size_t lanes = vector_bytes / sizeof(Lane);
  using V = Vector<Lane>;
  using A = Vector<First, lanes>;
  // An input that the operation lacks is read from one that it has, and then dropped.
  constexpr int second = Operation::arity > 1 ? 1 : 0;
  constexpr int third = Operation::arity - 1;
  std::byte *out = values[wiring.out];
  const std::byte *a = values[wiring.in[0]];
  const std::byte *b = values[wiring.in[second]];
  const std::byte *c = values[wiring.in[third]];
  const size_t advance[] = {wiring.advance[0], wiring.advance[second], wiring.advance[third]};
  for (size_t done = 0; done < count; done += group_lanes) {
    for (size_t i = 0; i < group_lanes / lanes; ++i) {
      const auto result = Operation::of(load<A>(a + (i * sizeof(A))), load<V>(b + (i * sizeof(V))),
                                        load<V>(c + (i * sizeof(V))));
      store(out, result);
      out += sizeof result;
    }
    a += advance[0];
    b += advance[1];
    c += advance[2];
  }
}

// Each of these chooses among the types that an operation tells apart.
template <class Operation>
Kernel *for_reals(ValueType type) {
  return type == ValueType::f64 ? each<Operation, double> : each<Operation, float>;
}

template <class Operation>
Kernel *for_bits(ValueType type) {
  const bool is_long = type == ValueType::i64 || type == ValueType::u64 || type == ValueType::f64;
  return is_long ? each<Operation, u64> : each<Operation, u32>;
}

template <class Operation>
Kernel *for_integers(ValueType type) {
  if (type == ValueType::i32) return each<Operation, i32>;
  return type == ValueType::i64 ? each<Operation, i64> : for_bits<Operation>(type);
}

template <class Operation>
Kernel *for_reals_and_bits(ValueType type) {
  return type >= ValueType::f32 ? for_reals<Operation>(type) : for_bits<Operation>(type);
}

template <class Operation>
Kernel *for_numbers(ValueType type) {
  return type >= ValueType::f32 ? for_reals<Operation>(type) : for_integers<Operation>(type);
}

Kernel *operation(Op op, ValueType type) {
  switch (op) {
  case Op::add: return for_reals_and_bits<Add>(type);
  case Op::subtract: return for_reals_and_bits<Subtract>(type);
  case Op::multiply: return for_reals_and_bits<Multiply>(type);
  case Op::negate: return for_reals_and_bits<Negate>(type);
  case Op::abs: return for_numbers<Abs>(type);
  case Op::minimum: return for_numbers<Minimum>(type);
  case Op::maximum: return for_numbers<Maximum>(type);
  case Op::floor_divide: return for_numbers<FloorDivide>(type);
  case Op::modulo: return for_numbers<Modulo>(type);
  case Op::divide: return for_reals<Divide>(type);
  case Op::fma: return for_reals<Fma>(type);
  case Op::sqrt: return for_reals<Sqrt>(type);
  case Op::floor: return for_reals<Floor>(type);
  case Op::ceil: return for_reals<Ceil>(type);
  case Op::round: return for_reals<Round>(type);
  case Op::trunc: return for_reals<Trunc>(type);
  case Op::bit_and: return for_bits<And>(type);
  case Op::bit_or: return for_bits<Or>(type);
  case Op::bit_xor: return for_bits<Xor>(type);
  case Op::bit_not: return type == ValueType::boolean ? each<Not, u32> : for_bits<Invert>(type);
  case Op::shift_left: return for_bits<ShiftLeft>(type);
  case Op::shift_right: return for_integers<ShiftRight>(type);
  case Op::power: return for_bits<Power>(type);
  case Op::multiply_high: return each<MultiplyHigh, u64>;
  case Op::equal: return for_reals_and_bits<Equal>(type);
  case Op::not_equal: return for_reals_and_bits<NotEqual>(type);
  case Op::less: return for_numbers<Less>(type);
  case Op::less_equal: return for_numbers<LessEqual>(type);
  case Op::select:
    return type == ValueType::i64 || type == ValueType::u64 || type == ValueType::f64
               ? each<Select, u64, u32>
               : each<Select, u32>;
  default: return nullptr;
  }
}

template <class Inner>
Kernel *pair_with(OperationPair pair, ValueType type) {
  switch (pair.outer) {
  case Op::add: return for_reals<Pair<Inner, Add, false>>(type);
  case Op::multiply: return for_reals<Pair<Inner, Multiply, false>>(type);
  case Op::subtract:
    return pair.is_inner_second ? for_reals<Pair<Inner, Subtract, true>>(type)
                                : for_reals<Pair<Inner, Subtract, false>>(type);
  case Op::divide:
    return pair.is_inner_second ? nullptr : for_reals<Pair<Inner, Divide, false>>(type);
  default: return nullptr;
  }
}

Kernel *pair(OperationPair pair, ValueType type) {
  if (type < ValueType::f32) return nullptr;
  switch (pair.inner) {
  case Op::add: return pair_with<Add>(pair, type);
  case Op::subtract: return pair_with<Subtract>(pair, type);
  case Op::multiply: return pair_with<Multiply>(pair, type);
  default: return nullptr;
  }
}

Kernel *storing(Op op, ValueType type) {
  if (type < ValueType::f32) return nullptr;
  switch (op) {
  case Op::add: return for_reals<Storing<Add>>(type);
  case Op::subtract: return for_reals<Storing<Subtract>>(type);
  case Op::multiply: return for_reals<Storing<Multiply>>(type);
  case Op::divide: return for_reals<Storing<Divide>>(type);
  default: return nullptr;
  }
}

Kernel *copy(bool is_wide) { return is_wide ? each<Copy, u64> : each<Copy, u32>; }

Kernel *round_down(Scalar to) {
  return to == Scalar::f16 ? each<DownToF16, float> : each<DownToBF16, u32>;
}

template <class Lane>
void spread_lanes(std::byte *out, const std::byte *in, size_t columns, size_t rows) {
  const size_t bytes = columns * sizeof(Lane);
  for (size_t row = 0; row < rows; ++row, out += bytes) {
    const auto lanes = Vector<Lane>{} + load<Lane>(in + (row * sizeof(Lane)));
    for (size_t at = 0; at < bytes; at += vector_bytes) store(out + at, lanes);
  }
}

void spread(std::byte *out, const std::byte *in, size_t columns, size_t rows, bool is_wide) {
  (is_wide ? spread_lanes<u64> : spread_lanes<u32>)(out, in, columns, rows);
}

template <class Real, UnsignedOf<Real> NanBits>
void store_reals(char *out, const char *in, int64_t count) {
  const size_t bytes = count * sizeof(Real);
  size_t at = 0;
  for (; at + vector_bytes <= bytes; at += vector_bytes)
    store(out + at, with_fixed_nan(load<Vector<Real>>(in + at)));
  for (; at < bytes; at += sizeof(Real)) {
    const auto real = load<Real>(in + at);
    // NOLINTNEXTLINE(misc-redundant-expression)
    store(out + at, real != real ? bit_cast<Real>(NanBits) : real);
  }
}

bool all(const std::byte *booleans, size_t count) {
  u32 every = 1;
  for (size_t i = 0; i < count; ++i) every &= load<u32>(booleans + (i * sizeof(u32)));
  return every != 0;
}

} // namespace

const OperationKernels &operation_kernels() {
  static constexpr OperationKernels kernels{operation,
                                            pair,
                                            storing,
                                            copy,
                                            round_down,
                                            spread,
                                            store_reals<float, numeric::f32_nan_bits>,
                                            store_reals<double, numeric::f64_nan_bits>,
                                            all};
  return kernels;
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
