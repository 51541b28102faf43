#include "cuda/formula/accumulator.hpp"

#include "cuda/formula/geometry.hpp"
#include "cuda/formula/scalars.hpp"

#include <bit>
#include <limits>

namespace davit::cuda::formula {
namespace {

using enum Width;

// The address of a reduction's item in scratch memory, where each result has `count` of them.
Reg scratch_item(const Kernel &kernel, int reduction, const Reg &result, int count_word,
                 const Reg &item, int item_bytes) {
  Writer &out = kernel.out;
  const Reg region = out.compute(b64, "add.u64", out.parameter(b64, Parameters::scratch),
                                 out.parameter(b64, kernel.parameters.region(reduction)));
  const Reg index = kernel.index("mad.lo", result, kernel.index_parameter(count_word), item);
  return kernel.scaled(index, item_bytes, region);
}

// The work is done by the snippets of sums.cu.
class ExactSum final : public Accumulator {
public:
  ExactSum(const Kernel &kernel, int index, const SumFormat &format)
      : kernel_(kernel), out_(kernel.out), index_(index), reduction_(kernel.pass.reductions[index]),
        type_(kernel.pass.body[reduction_.value].type), format_(format) {}

  void start() override {
    bins_ = out_.array(".shared", int64_t{reducing_threads} * near_bin_bytes);
    own_ = out_.compute(b32, "mul.lo.u32", kernel_.special("%tid.x"), format_.bin_bytes);
    near_ = out_.compute(b32, "add.u32", bins_, own_);
    const Reg zero = out_.constant(b64, 0);
    for (int at = 0; at < near_bin_bytes; at += format_.bin_bytes)
      out_.line(is_wide(type_) ? "st.shared.v2.u64 [" : "st.shared.u64 [", near_, "+",
                at * reducing_threads, "], ", list_of(Regs(format_.bin_bytes / 8, zero)));
    if (is_wide(type_))
      far_ = out_.compute(b64, "cvta.local.u64", out_.array(".local", far_bin_bytes));
    state_ = out_.copy(b64, "0");
  }

  void add(const Run &run, std::span<const Reg> values) override {
    for (int lane = 0; lane < run.lanes(); ++lane) {
      const Reg term = is_zero_past_end()
                           ? values[lane]
                           : out_.select(width_of(type_), run.is_live[lane], values[lane], "0");
      if (is_wide(type_))
        out_.line("mov.b64 ", state_, ", ",
                  out_.call(b64, "sum_add_f64", {near_, far_, state_, term}));
      else
        out_.splice("sum_add_f32", {bins_, own_, term}, {});
    }
  }

  Reg finish(const Group &group) override {
    return out_.call(b64, snippet("sum_round"),
                     {near_, far_, state_, group.first, group.end, is_to_odd()});
  }

  void leave_share(const Group &group, const Reg &result, const Reg &split,
                   const Reg &is_lead) override {
    const Reg last = kernel_.index("sub", kernel_.index_parameter(Parameters::record_copies), 1);
    const Width width = kernel_.index_width();
    const Reg copy = out_.compute(width, text("and", suffix_of(width)), split, last);
    const Reg address = out_.select(b64, is_lead, record(result, copy), "0");
    out_.splice(snippet("sum_record"), {near_, far_, state_, group.first, group.end, address}, {});
  }

  Reg finish_shares(const Reg &result, const Regs &coordinates) override {
    const Reg first = record(result, "0");
    const Reg copies = out_.parameter(b32, Parameters::record_copies);
    if (reduction_.reducer != Reducer::partial_sum)
      return out_.call(b64, snippet("records_round"), {first, copies, is_to_odd()});
    out_.splice("records_write",
                {first, copies, start_of(kernel_, coordinates, reduction_.operand)}, {});
    return {};
  }

private:
  std::string snippet(std::string_view name) const { return text(name, "_", name_of(type_)); }
  bool is_zero_past_end() const {
    const Instruction &term = kernel_.pass.body[reduction_.value];
    if (term.op != Op::load) return false;
    const PassOperand &operand = kernel_.pass.operands[term.slot];
    return operand.role == OperandRole::read && !is_float8(operand.scalar) &&
           kernel_.layout.steps[term.slot] != Step::none;
  }
  Reg is_to_odd() const { return reduction_.reducer == Reducer::exact_sum_to_odd ? "1" : "0"; }
  Reg record(const Reg &result, const Reg &copy) const {
    return scratch_item(kernel_, index_, result, Parameters::record_copies, copy,
                        8 * format_.record_words);
  }

  const Kernel &kernel_;
  Writer &out_;
  int index_;
  const Reduction &reduction_;
  ValueType type_;
  const SumFormat &format_;
  // The block's bins in shared memory, this thread's offset among them, and the two added.
  Reg bins_;
  Reg own_;
  Reg near_;
  Reg far_;
  Reg state_;
};

template <class T>
uint64_t bits_of_extreme(bool is_greatest) {
  using Limits = std::numeric_limits<T>;
  const T greatest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T least = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  return std::bit_cast<Bits>(is_greatest ? greatest : least);
}

uint64_t extreme_of(ValueType type, bool is_greatest) {
  constexpr std::array of{bits_of_extreme<uint32_t>, bits_of_extreme<int32_t>,
                          bits_of_extreme<uint32_t>, bits_of_extreme<int64_t>,
                          bits_of_extreme<uint64_t>, bits_of_extreme<float>,
                          bits_of_extreme<double>};
  return of[static_cast<size_t>(type)](is_greatest);
}

// A reduction whose state is in registers: a value, or to find an index, the greatest key so far
// and where it was.
class Fold final : public Accumulator {
public:
  Fold(const Kernel &kernel, int index)
      : kernel_(kernel), out_(kernel.out), index_(index), reduction_(kernel.pass.reductions[index]),
        type_(kernel.pass.body[reduction_.value].type), widths_{width_of(type_)} {
    if (finds_index()) widths_.push_back(b64);
  }

  void start() override {
    const bool is_extreme =
        reduction_.reducer == Reducer::minimum || reduction_.reducer == Reducer::maximum;
    const uint64_t nothing =
        is_extreme ? extreme_of(type_, reduction_.reducer == Reducer::minimum) : 0;
    state_ = {out_.copy(widths_[0], hexadecimal(nothing))};
    if (finds_index()) state_.push_back(out_.copy(b64, text(INT64_MAX)));
  }

  void add(const Run &run, std::span<const Reg> values) override {
    const Regs places = finds_index() ? starts_of(kernel_, run, reduction_.operand) : Regs();
    for (int lane = 0; lane < run.lanes(); ++lane)
      merge(finds_index() ? Regs{key_of(values[lane]), places[lane]} : Regs{values[lane]},
            run.is_live[lane]);
  }

  Reg finish(const Group &group) override {
    const Reg bit = out_.copy(b32, group.first);
    const std::string done = out_.fresh_label();
    const std::string head = out_.place_loop();
    out_.line("@", out_.compute(predicate, "setp.ge.u32", bit, group.end), " bra ", done);
    Regs other;
    for (size_t part = 0; part < state_.size(); ++part)
      other.push_back(exchange(widths_[part], state_[part], bit));
    merge(other, out_.constant(predicate, 1));
    out_.line("shl.b32 ", bit, ", ", bit, ", 1");
    out_.line("bra ", head);
    out_.place(done);
    return state_.back();
  }

  void leave_share(const Group &group, const Reg &result, const Reg &split,
                   const Reg &is_lead) override {
    finish(group);
    const Reg address = share(result, split);
    for (size_t part = 0; part < state_.size(); ++part)
      out_.line("@", is_lead, " st.global", suffix_of(widths_[part]), " [", address, "+", 8 * part,
                "], ", state_[part]);
  }

  Reg finish_shares(const Reg &result, const Regs & /*coordinates*/) override {
    constexpr int at_once = 8;
    start();
    const Reg splits = kernel_.index_parameter(Parameters::splits);
    const Reg next = kernel_.index_from_u32(kernel_.special("%laneid"));
    const Reg last = kernel_.index("sub", splits, 1);
    const std::string head = out_.place_loop();
    std::vector<Regs> shares(at_once);
    Regs is_share;
    for (Regs &parts : shares) {
      is_share.push_back(kernel_.is_less(next, splits));
      const Reg address = share(result, kernel_.index("min", next, last));
      for (const Width width : widths_)
        parts.push_back(out_.compute(width, text("ld.global", suffix_of(width)),
                                     text("[", address, "+", 8 * parts.size(), "]")));
      kernel_.advance(next, text(warp_threads));
    }
    for (int index = 0; index < at_once; ++index) merge(shares[index], is_share[index]);
    out_.line("@", kernel_.is_less(next, splits), " bra ", head);
    return finish({"1", text(warp_threads)});
  }

private:
  bool finds_index() const { return reduction_.reducer >= Reducer::arg_minimum; }
  Reg share(const Reg &result, const Reg &split) const {
    return scratch_item(kernel_, index_, result, Parameters::splits, split, share_size);
  }

  // An unsigned number that is greatest for the value that should win.
  Reg key_of(const Reg &value) const {
    const Width width = widths_[0];
    const std::string flip = text("xor", suffix_of(width));
    const uint64_t sign = uint64_t{1} << (width == b64 ? 63 : 31);
    const Reg ones = out_.constant(width, UINT64_MAX);
    Reg key = value;
    if (is_float(type_)) {
      const Reg below = out_.compute(width, width == b64 ? "shr.s64" : "shr.s32", value, 64);
      key =
          out_.compute(width, flip, value,
                       out_.compute(width, text("or", suffix_of(width)), below, hexadecimal(sign)));
    }
    if (is_signed(type_)) key = out_.compute(width, flip, value, hexadecimal(sign));
    if (reduction_.reducer == Reducer::arg_minimum) key = out_.compute(width, flip, key, ones);
    if (!is_float(type_)) return key;
    const Reg is_nan = out_.compute(predicate, text("setp.nan", suffix_of(type_)), value, value);
    return out_.select(width, is_nan, ones, key);
  }

  void merge(Regs other, Reg is_taken) {
    if (finds_index()) {
      const char *const key = widths_[0] == b64 ? ".u64" : ".u32";
      const Reg is_earlier = out_.compute(predicate, "setp.lt.s64", other[1], state_[1]);
      const Reg wins_tie =
          out_.compute(predicate, text("setp.eq.and", key), other[0], state_[0], is_earlier);
      const Reg wins =
          out_.compute(predicate, text("setp.gt.or", key), other[0], state_[0], wins_tie);
      is_taken = out_.compute(predicate, "and.pred", is_taken, wins);
    } else {
      const Op extreme = reduction_.reducer == Reducer::minimum ? Op::minimum : Op::maximum;
      const Op op = reduction_.reducer == Reducer::sum ? Op::add : extreme;
      other[0] = compute(out_, {.op = op, .type = type_}, type_, {state_[0], other[0]});
    }
    for (size_t part = 0; part < state_.size(); ++part)
      out_.line("@", is_taken, " mov", suffix_of(widths_[part]), " ", state_[part], ", ",
                other[part]);
  }

  Reg exchange(Width width, const Reg &own, const Reg &bit) const {
    if (width == b32) return out_.compute(b32, "shfl.sync.bfly.b32", own, bit, 31, "0xFFFFFFFF");
    const Regs halves{out_.fresh(b32), out_.fresh(b32)};
    out_.line("mov.b64 ", list_of(halves), ", ", own);
    return out_.copy(b64, list_of({exchange(b32, halves[0], bit), exchange(b32, halves[1], bit)}));
  }

  const Kernel &kernel_;
  Writer &out_;
  int index_;
  const Reduction &reduction_;
  ValueType type_;
  std::vector<Width> widths_;
  Regs state_;
};

} // namespace

std::unique_ptr<Accumulator> accumulator_for(const Kernel &kernel, int reduction) {
  if (const SumFormat *format = sum_format_of(kernel.pass, kernel.pass.reductions[reduction]))
    return std::make_unique<ExactSum>(kernel, reduction, *format);
  return std::make_unique<Fold>(kernel, reduction);
}

} // namespace davit::cuda::formula
