// Moves, logic, shifts and bit fields.
#include "decoder.hpp"
#include "warp.hpp"

#include <algorithm>

namespace ptx {
namespace {

constexpr Type b32_type{Kind::untyped, 32};

void move(Decoder &in) {
  const Type type = in.take_type();
  const Operand to = in.operand(0);
  const Operand from = in.operand(1);
  if (!to.bracket && !from.bracket) return in.emit_uniform(copy_value, type, 1);
  const Operand &vector = to.bracket ? to : from;
  const auto count = static_cast<u32>(vector.terms.size());
  if (vector.bracket != '{' || (count != 2 && count != 4)) in.fail("it needs two parts or four");
  const Type part{Kind::untyped, type.bits / count};
  if (to.bracket) {
    const Slot whole = in.source(1, type);
    for (u32 i = 0; i < count; ++i)
      in.emit(each([](Form form, u64 a) { return a >> form.option; }),
              in.result(to.terms[i], part.bits), {whole}, {part, i * part.bits});
    return;
  }
  const Handler join = each([](Form form, u64 low, u64 high) { return low | high << form.option; });
  Slot value = in.source(from.terms[0], part);
  for (u32 i = 1; i < count; ++i) {
    const Slot next = i + 1 == count ? in.result(type.bits) : in.temporary(type.bits);
    value = in.emit(join, next, {value, in.source(from.terms[i], part)}, {part, i * part.bits}).to;
  }
}

Type take_bits_type(Decoder &in) {
  const Type type = in.take_type();
  if (type.kind != Kind::untyped) in.fail("the type must be .pred or .bN");
  return type;
}

template <std::size_t sources, class Compute>
void logic(Decoder &in, Compute compute) {
  in.emit_uniform(each(compute), take_bits_type(in), sources);
}

void logic_by_table(Decoder &in) {
  logic<4>(in, [](Form, u64 a, u64 b, u64 c, u64 table) {
    u64 value = 0;
    for (unsigned row = 0; row < 8; ++row)
      if (table >> row & 1) value |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return value;
  });
}

void emit_shift(Decoder &in, Type type, Handler run) {
  in.emit(run, in.result(type.bits), {in.source(1, type), in.source(2, u32_type)}, type);
}

void shift_left(Decoder &in) {
  emit_shift(in, take_bits_type(in), each([](Form, u64 a, u64 b) { return b < 64 ? a << b : 0; }));
}

void shift_right(Decoder &in) {
  const Type type = in.take_type();
  const Handler arithmetic = each([](Form form, u64 a, u64 b) {
    return static_cast<u64>(static_cast<i64>(form.extend(a)) >> std::min<u64>(b, 63));
  });
  const Handler logical = each([](Form, u64 a, u64 b) { return b < 64 ? a >> b : 0; });
  emit_shift(in, type, type.is_signed() ? arithmetic : logical);
}

u32 take_clamping(Decoder &in) { return in.take_one({"wrap", "clamp"}); }
u64 limited(Form form, u64 count) { return form.option ? std::min<u64>(count, 32) : count & 31; }

void funnel_shift(Decoder &in) {
  const Handler left =
      each([](Form form, u64 a, u64 b, u64 c) { return (b << 32 | a) << limited(form, c) >> 32; });
  const Handler right =
      each([](Form form, u64 a, u64 b, u64 c) { return (b << 32 | a) >> limited(form, c); });
  in.take_one({"b32"});
  in.emit_uniform(in.take_one({"l", "r"}) ? right : left, b32_type, 3, take_clamping(in));
}

u64 shifted_up(u64 value, u64 count) { return count < 64 ? value << count : 0; }

void extract_field(Decoder &in) {
  const Handler run = each([](Form form, u64 a, u64 start, u64 length) -> u64 {
    start &= 0xff;
    length &= 0xff;
    if (length == 0) return 0;
    const u64 kept = start < form.bits ? low_bits(std::min(length, form.bits - start)) : 0;
    const bool is_negative =
        form.sign && (a >> std::min<u64>(start + length - 1, form.bits - 1) & 1);
    return (a >> (start & 63) & kept) | (is_negative ? ~kept : 0);
  });
  const Type type = in.take_integer_type();
  in.emit(run, in.result(type.bits),
          {in.source(1, type), in.source(2, u32_type), in.source(3, u32_type)}, type);
}

void insert_field(Decoder &in) {
  const Handler run = each([](Form, u64 field, u64 base, u64 start, u64 length) {
    const u64 replaced = shifted_up(low_bits(length & 0xff), start & 0xff);
    return (base & ~replaced) | (shifted_up(field, start & 0xff) & replaced);
  });
  const Type type = take_bits_type(in);
  in.emit(run, in.result(type.bits),
          {in.source(1, type), in.source(2, type), in.source(3, u32_type), in.source(4, u32_type)});
}

template <class Compute>
void count_bits(Decoder &in, Compute compute, u32 option = 0) {
  const Type type = in.take_type();
  in.emit(each(compute), in.result(32), {in.source(1, type)}, {type, option});
}

u64 width_of(u64 a) { return static_cast<u64>(std::bit_width(a)); }

void find_top_bit(Decoder &in) {
  const auto find = [](Form form, u64 a) {
    const u64 width = width_of(a & form.sign ? ~a & form.all : a);
    return form.option && width ? form.bits - width : width - 1;
  };
  count_bits(in, find, in.take("shiftamt"));
}

void reverse(Decoder &in) {
  logic<1>(in, [](Form form, u64 a) {
    u64 value = 0;
    for (unsigned bit = 0; bit < form.bits; ++bit) value = value << 1 | (a >> bit & 1);
    return value;
  });
}

void permute(Decoder &in) {
  logic<3>(in, [](Form, u64 a, u64 b, u64 selectors) {
    u64 value = 0;
    for (unsigned i = 0; i < 4; ++i) {
      const u64 selector = selectors >> (4 * i);
      const u64 byte = (b << 32 | a) >> (8 * (selector & 7)) & 0xff;
      value |= (selector & 8 ? (byte >> 7) * 0xff : byte) << (8 * i);
    }
    return value;
  });
}

void make_mask(Decoder &in) {
  const Handler run = each([](Form form, u64 start, u64 length) {
    return low_bits(limited(form, length)) << limited(form, start);
  });
  in.take_one({"b32"});
  in.emit_uniform(run, b32_type, 2, take_clamping(in));
}

void extend(Decoder &in) {
  const Handler run = each([](Form form, u64 a, u64 count) {
    const u64 kept = low_bits(limited(form, count));
    return form.sign && (a & kept & ~(kept >> 1)) ? a | ~kept : a & kept;
  });
  in.emit_uniform(run, in.take_integer_type(), 2, take_clamping(in));
}

} // namespace

Opcodes bit_opcodes() {
  return {
      {"mov", move},
      {"and", [](Decoder &in) { logic<2>(in, [](Form, u64 a, u64 b) { return a & b; }); }},
      {"or", [](Decoder &in) { logic<2>(in, [](Form, u64 a, u64 b) { return a | b; }); }},
      {"xor", [](Decoder &in) { logic<2>(in, [](Form, u64 a, u64 b) { return a ^ b; }); }},
      {"not", [](Decoder &in) { logic<1>(in, [](Form, u64 a) { return ~a; }); }},
      {"cnot", [](Decoder &in) { logic<1>(in, [](Form, u64 a) { return a == 0; }); }},
      {"lop3", logic_by_table},
      {"shl", shift_left},
      {"shr", shift_right},
      {"shf", funnel_shift},
      {"bfe", extract_field},
      {"bfi", insert_field},
      {"bfind", find_top_bit},
      {"clz",
       [](Decoder &in) {
         count_bits(in, [](Form form, u64 a) { return form.bits - width_of(a); });
       }},
      {"popc", [](Decoder &in) { count_bits(in, [](Form, u64 a) { return std::popcount(a); }); }},
      {"brev", reverse},
      {"prmt", permute},
      {"bmsk", make_mask},
      {"szext", extend},
  };
}

} // namespace ptx
