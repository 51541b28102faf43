// The kernels of a pass with reductions. geometry.cpp says how the work is shared.
#include "cuda/formula/accumulator.hpp"
#include "cuda/formula/body.hpp"
#include "cuda/formula/kernels.hpp"
#include "cuda/formula/sum_limits.hpp"

namespace davit::cuda::formula {
namespace {

using enum Width;
using Accumulators = std::vector<std::unique_ptr<Accumulator>>;

Accumulators accumulators_for(const Kernel &kernel) {
  Accumulators all;
  for (int index = 0; index < std::ssize(kernel.pass.reductions); ++index)
    all.push_back(accumulator_for(kernel, index));
  return all;
}

Reg own_warp(const Kernel &kernel) {
  const Reg in_block = kernel.out.compute(b32, "shr.u32", kernel.special("%tid.x"), 5);
  return kernel.index("mad.lo", kernel.index_from_u32(kernel.special("%ctaid.x")),
                      reducing_threads / warp_threads, kernel.index_from_u32(in_block));
}

// Some bits of the lane's number: from the lowest given, those that count up to a power of two.
Reg lane_field(const Kernel &kernel, int shift_word, int count_word) {
  Writer &out = kernel.out;
  const Reg shifted =
      out.compute(b32, "shr.u32", kernel.special("%laneid"), out.parameter(b32, shift_word));
  const Reg mask = out.compute(b32, "sub.u32", out.parameter(b32, count_word), 1);
  return kernel.index_from_u32(out.compute(b32, "and.b32", shifted, mask));
}

void write_finish(const Kernel &kernel, const Regs &kept, const Reg &is_lead, Regs reduced) {
  write_body(kernel, kernel.pass.finish, {{kept, {is_lead}, {}}}, {{}, std::move(reduced)});
}

// The members of a group take neighbouring runs, and the splits take such stretches in turn.
void write_turns(const Kernel &kernel, const Accumulators &accumulators, const Regs &kept,
                 const Reg &split, const Reg &member, const Reg &count) {
  Writer &out = kernel.out;
  const Reg members = kernel.index_parameter(Parameters::members);
  const Reg stretch = kernel.index("mul.lo", members, kernel.layout.runs);
  const Reg leap = kernel.index("mul.lo", stretch, kernel.index_parameter(Parameters::splits));
  const Reg first = kernel.index("mad.lo", split, stretch, member);

  const std::string head = out.place_loop();
  std::vector<Run> runs;
  for (int run = 0; run < kernel.layout.runs; ++run) {
    const Reg position = kernel.index("mad.lo", members, run, first);
    Regs coordinates = kept;
    kernel.place(position, true, coordinates);
    runs.push_back(make_run(kernel, coordinates, kernel.is_less(position, count)));
  }
  const std::vector<Regs> values = write_body(kernel, kernel.pass.body, runs, {});
  const size_t lanes = kernel.layout.lanes;
  for (size_t index = 0; index < accumulators.size(); ++index) {
    const std::span terms(values[kernel.pass.reductions[index].value]);
    for (size_t run = 0; run < runs.size(); ++run)
      accumulators[index]->add(runs[run], terms.subspan(run * lanes, lanes));
  }
  kernel.advance(first, leap);
  out.line("@", kernel.is_less(first, count), " bra ", head);
}

void write_main(const Kernel &kernel) {
  Writer &out = kernel.out;
  Reg split = own_warp(kernel);
  const Reg result_warp = kernel.divide(split, Parameters::result_warps);
  out.line("@!", kernel.is_less(split, kernel.index_parameter(Parameters::splits)), " ret");
  const Reg result =
      kernel.index("mad.lo", result_warp, kernel.index_parameter(Parameters::warp_results),
                   lane_field(kernel, Parameters::result_shift, Parameters::warp_results));
  const Reg member = lane_field(kernel, Parameters::member_shift, Parameters::members);
  // A lane with no result stays, since the others exchange values with it.
  const Reg has_result = kernel.is_less(result, kernel.index_parameter(Parameters::result_count));
  const Reg count = out.select(kernel.index_width(), has_result,
                               kernel.index_parameter(Parameters::run_count), "0");
  Regs kept;
  kernel.place(result, false, kept);

  const Accumulators accumulators = accumulators_for(kernel);
  for (const auto &accumulator : accumulators) accumulator->start();
  write_turns(kernel, accumulators, kept, split, member, count);

  const Reg shift = out.parameter(b32, Parameters::member_shift);
  const Group group{out.compute(b32, "shl.b32", 1, shift),
                    out.compute(b32, "shl.b32", out.parameter(b32, Parameters::members), shift)};
  const Reg is_lead = out.compute(predicate, "and.pred", has_result, kernel.is_less(member, "1"));
  if (kernel.layout.is_split) {
    for (const auto &accumulator : accumulators)
      accumulator->leave_share(group, result, split, is_lead);
  } else {
    Regs reduced;
    for (const auto &accumulator : accumulators) reduced.push_back(accumulator->finish(group));
    write_finish(kernel, kept, is_lead, reduced);
  }
  out.end_kernel(main_kernel, reducing_threads);
}

// A warp for each result.
void write_finishing(const Kernel &kernel) {
  Writer &out = kernel.out;
  const Reg result = own_warp(kernel);
  out.line("@!", kernel.is_less(result, kernel.index_parameter(Parameters::result_count)), " ret");
  Regs kept;
  kernel.place(result, false, kept);
  Regs reduced;
  for (const auto &accumulator : accumulators_for(kernel))
    reduced.push_back(accumulator->finish_shares(result, kept));
  write_finish(kernel, kept, out.compute(predicate, "setp.eq.u32", kernel.special("%laneid"), 0),
               reduced);
  out.end_kernel(finishing_kernel, reducing_threads);
}

} // namespace

void write_reduction(const Kernel &kernel) {
  write_main(kernel);
  if (kernel.layout.is_split) write_finishing(kernel);
}

} // namespace davit::cuda::formula
