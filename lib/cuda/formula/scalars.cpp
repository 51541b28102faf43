#include "cuda/formula/scalars.hpp"

namespace davit::cuda::formula {
namespace {

using enum Width;

constexpr std::string_view function_names[] = {
#define DAVIT_NAME(name, arity) #name,
    DAVIT_MATH_FUNCTIONS(DAVIT_NAME)
#undef DAVIT_NAME
};

std::string name_of(Scalar scalar) {
  switch (scalar) {
#define DAVIT_NAME(name, ...) \
  case Scalar::name: return #name;
    DAVIT_SCALARS(DAVIT_NAME)
#undef DAVIT_NAME
  default: return text("f8_", static_cast<int>(scalar) - static_cast<int>(Scalar::f8_e3m4));
  }
}

Reg low_half(Writer &out, const Reg &word) { return out.compute(b16, "cvt.u16.u32", word); }

Reg unless_nan(Writer &out, ValueType type, const Regs &tested, const Reg &value, uint64_t nan) {
  const Reg is_nan =
      out.compute(predicate, text("setp.nan", suffix_of(type)), tested.front(), tested.back());
  return out.select(width_of(type), is_nan, hexadecimal(nan), value);
}

uint64_t nan_of(ValueType type) {
  return type == ValueType::f64 ? numeric::f64_nan_bits : numeric::f32_nan_bits;
}

Reg to_float(Writer &out, ValueType to, ValueType from, const Reg &value) {
  if (to == from) return value;
  const bool is_exact = from == ValueType::f32;
  return out.compute(width_of(to),
                     text(is_exact ? "cvt" : "cvt.rn", suffix_of(to), suffix_of(from)), value);
}

Reg between_integers(Writer &out, Scalar to, ValueType from, Reg value) {
  const ValueType held = value_type_of(to);
  if (is_wide(from) && !is_wide(held)) value = out.compute(b32, "cvt.u32.u64", value);
  if (!is_wide(from) && is_wide(held))
    value = out.compute(b64, is_signed(from) ? "cvt.s64.s32" : "cvt.u64.u32", value);
  if (bytes_of(to) >= 4) return value;
  return out.compute(b32, text("bfe", suffix_of(held)), value, 0, 8 * bytes_of(to));
}

// The floats that take one instruction at most, but for the bits of their NaN.
bool is_encoded_directly(const Writer &out, Scalar scalar) {
  return scalar == Scalar::f32 || scalar == Scalar::f64 ||
         (scalar == Scalar::bf16 && out.architecture >= 80);
}

Reg with_any_nan(Writer &out, Scalar scalar, const Reg &value) {
  return scalar == Scalar::bf16 ? out.compute(b32, "cvt.rn.bf16x2.f32", out.constant(b32, 0), value)
                                : out.copy(raw_width_of(scalar), value);
}

Reg encode(Writer &out, Scalar scalar, const Reg &value) {
  const ValueType held = value_type_of(scalar);
  if (scalar == Scalar::boolean) return out.select(b32, value, "1", "0");
  if (!is_float(held)) return value;
  if (!is_encoded_directly(out, scalar)) return out.call(b32, "encode_" + name_of(scalar), {value});
  return unless_nan(out, held, {value}, with_any_nan(out, scalar, value),
                    scalar == Scalar::bf16 ? numeric::bf16_nan_bits : nan_of(held));
}

Reg convert(Writer &out, Scalar to, ValueType from, const Reg &value) {
  const ValueType held = value_type_of(to);
  if (from == ValueType::boolean) {
    if (to == Scalar::boolean) return value;
    if (to == Scalar::f32) return out.select(b32, value, "0x3F800000", "0");
    return convert(out, to, ValueType::u32, out.select(b32, value, "1", "0"));
  }
  if (to == Scalar::boolean)
    return out.compute(predicate, text(is_float(from) ? "setp.neu" : "setp.ne", suffix_of(from)),
                       value, out.constant(width_of(from), 0));
  if (!is_float(held))
    return is_float(from) ? out.call(width_of(held),
                                     text(name_of(to), "_from_", formula::name_of(from)), {value})
                          : between_integers(out, to, from, value);
  if (bytes_of(to) >= 4) return to_float(out, held, from, value);
  const Reg single = from == ValueType::f32
                         ? value
                         : out.call(b32, text("odd_from_", formula::name_of(from)), {value});
  return decode(out, to, encode(out, to, single));
}

Reg extreme(Writer &out, std::string_view which, ValueType type, const Regs &in) {
  if (type == ValueType::f32 && out.architecture >= 80)
    return out.compute(b32, text(which, ".NaN.f32"), in[0], in[1]);
  const Reg chosen = out.compute(width_of(type), text(which, suffix_of(type)), in[0], in[1]);
  return is_float(type) ? unless_nan(out, type, in, chosen, nan_of(type)) : chosen;
}

// PTX itself shifts every bit out for a count of 32 bits that is past the width.
Reg shift(Writer &out, const std::string &opcode, ValueType type, const Regs &in) {
  const Reg count = is_wide(type)
                        ? out.compute(b32, "cvt.u32.u64", out.compute(b64, "min.u64", in[1], 64))
                        : in[1];
  return out.compute(width_of(type), opcode, in[0], count);
}

// The opcode of an operation that is one instruction. The ".rn" keeps the driver from fusing.
std::string opcode_for(Op op, ValueType type, ValueType from) {
  const std::string_view own = suffix_of(type);
  const std::string_view bits = suffix_of(width_of(type));
  const bool is_real = is_float(type);
  switch (op) {
  case Op::add: return text(is_real ? "add.rn" : "add", own);
  case Op::subtract: return text(is_real ? "sub.rn" : "sub", own);
  case Op::multiply: return text(is_real ? "mul.rn" : "mul.lo", own);
  case Op::multiply_high: return text("mul.hi", own);
  case Op::negate: return is_real ? text("neg", own) : is_wide(type) ? "neg.s64" : "neg.s32";
  case Op::abs: return is_real || is_signed(type) ? text("abs", own) : text("mov", bits);
  case Op::divide: return text("div.rn", own);
  case Op::fma: return text("fma.rn", own);
  case Op::sqrt: return text("sqrt.rn", own);
  case Op::floor: return text("cvt.rmi", own, own);
  case Op::ceil: return text("cvt.rpi", own, own);
  case Op::round: return text("cvt.rni", own, own);
  case Op::trunc: return text("cvt.rzi", own, own);
  case Op::bit_and: return text("and", bits);
  case Op::bit_or: return text("or", bits);
  case Op::bit_xor: return text("xor", bits);
  case Op::bit_not: return text("not", bits);
  case Op::equal: return text("setp.eq", suffix_of(from));
  case Op::not_equal: return text(is_float(from) ? "setp.neu" : "setp.ne", suffix_of(from));
  case Op::less: return text("setp.lt", suffix_of(from));
  case Op::less_equal: return text("setp.le", suffix_of(from));
  default: fail(DAVIT_ERROR_INTERNAL, "there is no GPU code for operation ", static_cast<int>(op));
  }
}

} // namespace

Reg decode(Writer &out, Scalar scalar, const Reg &raw) {
  switch (scalar) {
  case Scalar::boolean: return out.compute(predicate, "setp.ne.u32", raw, 0);
  case Scalar::i8:
  case Scalar::i16: return between_integers(out, scalar, ValueType::u32, raw);
  case Scalar::f16: return out.compute(b32, "cvt.f32.f16", low_half(out, raw));
  case Scalar::bf16: return out.compute(b32, "shl.b32", raw, 16);
  default: return is_float8(scalar) ? out.call(b32, "decode_" + name_of(scalar), {raw}) : raw;
  }
}

Regs encode_all(Writer &out, Scalar scalar, const Regs &values) {
  Regs raw;
  if (!is_encoded_directly(out, scalar) || values.size() < 8) {
    for (size_t lane = 0; lane < values.size(); ++lane)
      raw.push_back(lane > 0 && values[lane] == values[lane - 1]
                        ? raw.back()
                        : encode(out, scalar, values[lane]));
    return raw;
  }
  // One comparison finds a NaN in two values.
  const ValueType held = value_type_of(scalar);
  Reg has_nan = out.constant(predicate, 0);
  for (size_t lane = 0; lane < values.size(); lane += 2)
    has_nan = out.compute(predicate, text("setp.nan.or", suffix_of(held)), values[lane],
                          values[lane + 1], has_nan);
  for (const Reg &value : values) raw.push_back(with_any_nan(out, scalar, value));
  out.only_if(has_nan, [&] {
    for (size_t lane = 0; lane < values.size(); ++lane)
      out.line("mov", suffix_of(width_of(held)), " ", raw[lane], ", ",
               encode(out, scalar, values[lane]));
  });
  return raw;
}

std::string snippet_for(const Instruction &instruction) {
  const std::string_view type = formula::name_of(instruction.type);
  switch (instruction.op) {
  case Op::function: return text(function_names[instruction.slot], "_", type);
  case Op::floor_divide: return text("floor_divide_", type);
  case Op::modulo: return text("modulo_", type);
  case Op::power: return is_wide(instruction.type) ? "power_u64" : "power_u32";
  default: return {};
  }
}

Reg compute(Writer &out, const Instruction &instruction, ValueType from, const Regs &inputs) {
  const ValueType type = instruction.type;
  const Width width = width_of(type);
  if (const std::string snippet = snippet_for(instruction); !snippet.empty())
    return out.call(width, snippet, inputs);
  const auto target = static_cast<Scalar>(instruction.slot);
  switch (instruction.op) {
  case Op::convert: return convert(out, target, from, inputs[0]);
  case Op::round_down:
    return decode(out, target, out.call(b32, "encode_down_" + name_of(target), inputs));
  case Op::minimum: return extreme(out, "min", type, inputs);
  case Op::maximum: return extreme(out, "max", type, inputs);
  case Op::shift_left: return shift(out, text("shl", suffix_of(width)), type, inputs);
  case Op::shift_right: return shift(out, text("shr", suffix_of(type)), type, inputs);
  case Op::select: return out.select(width, inputs[0], inputs[1], inputs[2]);
  default: break;
  }
  Reg result = out.fresh(width);
  std::string statement = text(opcode_for(instruction.op, type, from), " ", result);
  for (const Reg &input : inputs) statement += ", " + input;
  out.line(statement);
  return result;
}

} // namespace davit::cuda::formula
