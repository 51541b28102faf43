// What threads do together: barriers, shuffles, votes and reductions. A handler here is given one
// whole group, once all of it has arrived.
#include "decoder.hpp"
#include "warp.hpp"

namespace ptx {
namespace {

void emit_for_group(Decoder &in, Handler run, Slot to, std::initializer_list<Slot> from,
                    Form form = {}) {
  in.take_one({"sync"});
  const Slot members = in.source(in.operand_count() - 1, u32_type);
  Step &step = in.emit(run, to, from, form);
  step.from[3] = members;
  step.flow = Flow::warp_sync;
}

void broadcast(Warp &warp, const Step &step, Mask group, u64 value) {
  Lanes values;
  values.fill(value);
  warp.write(step.to, values, group);
}

void barrier(Decoder &in) {
  if (in.take("warp")) return emit_for_group(in, nullptr, {}, {});
  in.take("cta");
  in.take("aligned");
  if (in.take_one({"sync", "red"}) == 0) {
    in.source(0, u32_type);
    in.emit(nullptr, {}, {}).flow = Flow::block_sync;
    return;
  }
  const u32 operation = in.take_one({"popc", "and", "or"});
  const Type type = in.take_type();
  in.source(1, u32_type);
  const Handler reduce = each([](Form form, u64, u64 votes, u64 threads) -> u64 {
    if (form.option == 0) return votes;
    return form.option == 1 ? votes == threads : votes != 0;
  });
  in.emit(reduce, in.result(type.bits),
          {in.source(2, predicate_type), {fixed::sink}, {fixed::threads}}, {type, operation})
      .flow = Flow::block_sync;
}

// Bit 32 of the result tells whether the source lane was in range.
void shuffle_lanes(Warp &warp, const Step &step, Mask group) {
  constexpr u32 up = 0;
  Lanes values{};
  for_lanes(group, [&](unsigned i) {
    const auto lane = static_cast<i64>(i);
    const auto b = static_cast<i64>(warp[step.from[1]][i] & 31);
    const auto c = static_cast<i64>(warp[step.from[2]][i]);
    const i64 segment = c >> 8 & 31;
    const i64 limit = (lane & segment) | (c & 31 & ~segment);
    const i64 wanted = std::array{lane - b, lane + b, lane ^ b,
                                  (lane & segment) | (b & ~segment)}[step.form.option];
    const bool is_in_range = step.form.option == up ? wanted >= limit : wanted <= limit;
    const i64 source = is_in_range ? wanted : lane;
    const u64 value = group >> source & 1 ? warp[step.from[0]][source] : poison;
    values[i] = (value & low_bits(32)) | u64{is_in_range} << 32;
  });
  warp.write(step.to, values, group);
}

void shuffle(Decoder &in) {
  const u32 mode = in.take_one({"up", "down", "bfly", "idx"});
  in.take_one({"b32"});
  const Type type{Kind::untyped, 32};
  const std::span<const Term> results = in.operand(0).terms;
  const Slot both = in.temporary(64);
  in.operand(4);
  emit_for_group(in, shuffle_lanes, both,
                 {in.source(1, type), in.source(2, type), in.source(3, type)}, {type, mode});
  in.emit(copy_value, in.result(results[0], 32), {both});
  if (results.size() == 2)
    in.emit(each([](Form, u64 a) { return a >> 32; }), in.result(results[1], 1), {both});
}

void vote_lanes(Warp &warp, const Step &step, Mask group) {
  const Mask votes = lanes_where(warp[step.from[0]]) & group;
  const std::array<u64, 4> answers{votes == group, votes != 0, votes == group || votes == 0, votes};
  broadcast(warp, step, group, answers[step.form.option]);
}

void vote(Decoder &in) {
  const u32 mode = in.take_one({"all", "any", "uni", "ballot"});
  const Type type = in.take_type();
  in.operand(2);
  emit_for_group(in, vote_lanes, in.result(type.bits), {in.source(1, predicate_type)},
                 {type, mode});
}

void reduce_lanes(Warp &warp, const Step &step, Mask group) {
  const Lanes &values = warp[step.from[0]];
  u64 a = values[first_lane(group)];
  for_lanes(group & (group - 1), [&](unsigned i) {
    const u64 b = values[i];
    const bool is_less = step.form.less(a, b);
    a = std::array{a + b, is_less ? a : b, is_less ? b : a, a & b, a | b, a ^ b}[step.form.option];
  });
  broadcast(warp, step, group, a);
}

void reduce(Decoder &in) {
  const u32 operation = in.take_one({"add", "min", "max", "and", "or", "xor"});
  const Type type = in.take_type();
  if (type.bits != 32 || type.is_float()) in.fail("the type must be a 32-bit integer");
  in.operand(2);
  emit_for_group(in, reduce_lanes, in.result(32), {in.source(1, type)}, {type, operation});
}

void active_mask(Decoder &in) {
  in.take_one({"b32"});
  in.emit([](Warp &warp, const Step &step, Mask mask) { broadcast(warp, step, mask, mask); },
          in.result(32), {});
}

} // namespace

Opcodes collective_opcodes() {
  return {{"bar", barrier}, {"barrier", barrier}, {"shfl", shuffle},
          {"vote", vote},   {"redux", reduce},    {"activemask", active_mask}};
}

} // namespace ptx
