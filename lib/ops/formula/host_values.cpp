#include "ops/formula/host_values.hpp"

#include "core/base/error.hpp"

#include <davit/numeric/division.hpp>
#include <davit/numeric/math.hpp>

#include <cmath>

namespace davit::formula {
namespace {

[[noreturn]] void refuse_op(Op op) {
  fail(DAVIT_ERROR_INTERNAL, "the host cannot work out operation ", static_cast<int>(op));
}

// A boolean is held as the u32 0 or 1.
template <class Visitor>
auto with_type(ValueType type, const Visitor &visitor) {
  switch (type) {
  case ValueType::i32: return visitor(int32_t{});
  case ValueType::i64: return visitor(int64_t{});
  case ValueType::u64: return visitor(uint64_t{});
  case ValueType::f32: return visitor(float{});
  case ValueType::f64: return visitor(double{});
  default: return visitor(uint32_t{});
  }
}

template <class Real>
Real math_function(MathFunction function, Real a, Real b) {
  using Math = std::conditional_t<sizeof(Real) == 4, numeric::Math32, numeric::Math64>;
  switch (function) {
#define DAVIT_INPUTS_1 a
#define DAVIT_INPUTS_2 a, b
#define DAVIT_CASE(name, arity) \
  case MathFunction::name: return numeric::math::name<Math>(DAVIT_INPUTS_##arity);
    DAVIT_MATH_FUNCTIONS(DAVIT_CASE)
#undef DAVIT_CASE
#undef DAVIT_INPUTS_1
#undef DAVIT_INPUTS_2
  }
  refuse_op(Op::function);
}

template <class Real>
Real of_floats(Op op, int32_t slot, Real a, Real b, Real c) {
  switch (op) {
  case Op::add: return a + b;
  case Op::subtract: return a - b;
  case Op::multiply: return a * b;
  case Op::divide: return a / b;
  case Op::negate: return -a;
  case Op::abs: return std::abs(a);
  case Op::minimum: return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
  case Op::maximum: return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b;
  case Op::fma: return numeric::exact_fma(a, b, c);
  case Op::sqrt: return std::sqrt(a);
  case Op::floor: return std::floor(a);
  case Op::ceil: return std::ceil(a);
  case Op::round: return std::rint(a);
  case Op::trunc: return std::trunc(a);
  case Op::function: return math_function(static_cast<MathFunction>(slot), a, b);
  default: refuse_op(op);
  }
}

template <class T>
T of_integers(Op op, T a, T b) {
  using Bits = std::make_unsigned_t<T>;
  constexpr Bits width = 8 * sizeof(T);
  const auto x = static_cast<Bits>(a);
  const auto y = static_cast<Bits>(b);
  const bool is_negative = std::cmp_less(a, 0);
  switch (op) {
  case Op::add: return static_cast<T>(x + y);
  case Op::subtract: return static_cast<T>(x - y);
  case Op::multiply: return static_cast<T>(x * y);
  case Op::negate: return static_cast<T>(0 - x);
  case Op::abs: return static_cast<T>(is_negative ? 0 - x : x);
  case Op::minimum: return std::min(a, b);
  case Op::maximum: return std::max(a, b);
  case Op::bit_and: return a & b;
  case Op::bit_or: return a | b;
  case Op::bit_xor: return a ^ b;
  case Op::bit_not: return ~a;
  case Op::shift_left: return static_cast<T>(y < width ? x << y : 0);
  case Op::shift_right: return y < width ? a >> y : static_cast<T>(is_negative ? -1 : 0);
  case Op::power: return static_cast<T>(numeric::integer_power(x, y));
  default: refuse_op(op);
  }
}

template <class T>
uint64_t of_type(Op op, int32_t slot, T a, T b, T c) {
  switch (op) {
  case Op::equal: return word_of(a == b);
  case Op::not_equal: return word_of(a != b);
  case Op::less: return word_of(a < b);
  case Op::less_equal: return word_of(a <= b);
  case Op::floor_divide: return word_of(numeric::floor_division(a, b).quotient);
  case Op::modulo: return word_of(numeric::floor_division(a, b).remainder);
  default:
    if constexpr (std::is_floating_point_v<T>)
      return word_of(of_floats(op, slot, a, b, c));
    else
      return word_of(of_integers(op, a, b));
  }
}

template <class To>
uint64_t held(To value) {
  if constexpr (std::is_same_v<To, numeric::Bool>)
    return value.bits;
  else if constexpr (std::is_integral_v<To> && sizeof(To) < 4)
    return word_of(int32_t{value});
  else if constexpr (sizeof(To) == 2)
    return word_of(numeric::convert<float>(value));
  else
    return word_of(value);
}

template <class From>
uint64_t converted(From value, Scalar to) {
  if (is_float8(to)) {
    const auto round = [&](const auto &format) {
      return word_of(format.decode(format.encode(numeric::before_8_bits(value))));
    };
    return to == Scalar::f8_e8m0fnu ? round(numeric::Float8Exponent{})
                                    : round(float8_formats.of(to));
  }
  uint64_t word = 0;
  visit(to, [&]<class To>(To) {
    if constexpr (!numeric::detail::is_complex<To>) word = held(numeric::convert<To>(value));
  });
  return word;
}

} // namespace

uint64_t converted(uint64_t word, ValueType from, Scalar to) {
  return with_type(from, [&]<class T>(T) { return converted(value_in<T>(word), to); });
}

uint64_t evaluate(Op op, ValueType from, int32_t slot, const Words &inputs) {
  if (op == Op::convert) return converted(inputs[0], from, static_cast<Scalar>(slot));
  if (op == Op::select) return inputs[0] != 0 ? inputs[1] : inputs[2];
  if (op == Op::bit_not && from == ValueType::boolean) return inputs[0] ^ 1U;
  if (op == Op::round_down) {
    const auto value = value_in<float>(inputs[0]);
    return static_cast<Scalar>(slot) == Scalar::f16
               ? held(numeric::rounded_down<numeric::Float16>(value))
               : held(numeric::rounded_down<numeric::BFloat16>(value));
  }
  return with_type(from, [&]<class T>(T) {
    return of_type(op, slot, value_in<T>(inputs[0]), value_in<T>(inputs[1]),
                   value_in<T>(inputs[2]));
  });
}

std::string number_text(uint64_t word, ValueType type) {
  return with_type(type, [&]<class T>(T) { return text(value_in<T>(word)); });
}

uint64_t read_input(Input input, int32_t index, int32_t axis, const Call &call,
                    const Extents &extents) {
  switch (input) {
  case Input::number: return call.operands[index].bits;
  case Input::extent: return extents[index];
  case Input::stride: return call.operands[index].tensor().layout.strides[axis];
  case Input::origin: return call.shard->origin[index];
  default: return ops::element_count(call.shard->shape);
  }
}

} // namespace davit::formula
