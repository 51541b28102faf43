// Branches, calls and ends.
#include "decoder.hpp"
#include "warp.hpp"

#include <cstring>

namespace ptx {
namespace {

void branch(Decoder &in) {
  in.take("uni");
  in.emit(nullptr, {}, {}).flow = Flow::branch;
  in.scopes.aim_at_label(in.term(0).word);
}

void branch_by_index(Decoder &in) {
  in.take_one({"idx"});
  in.take("uni");
  in.emit(nullptr, {}, {in.source(0, u32_type)}).flow = Flow::table;
  in.scopes.aim_at_label(in.term(1).word);
}

// The sources are constants: the two offsets and the size.
void copy_parameter(Warp &warp, const Step &step, Mask mask) {
  for_lanes(mask, [&](unsigned i) {
    std::byte *bytes = &warp.private_bytes[i * warp.block.program.thread_bytes];
    std::memmove(bytes + warp[step.from[0]][0], bytes + warp[step.from[1]][0],
                 warp[step.from[2]][0]);
  });
}

void pass(Decoder &in, std::span<const Term> given, const std::vector<u32> &declared,
          bool is_result) {
  if (given.size() != declared.size()) in.fail("the call does not match the function");
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto index = in.scopes.find(given[i].word).variable;
    if (!index) in.fail("only .param variables can be passed");
    const Variable *from = &in.program.variables[*index];
    const Variable *to = &in.program.variables[declared[i]];
    if (from->space != Space::parameter || from->storage != Storage::thread ||
        from->size != to->size)
      in.fail(std::string(from->name) + " does not match the function");
    if (is_result) std::swap(from, to);
    in.emit(copy_parameter, {},
            {in.constant(to->offset), in.constant(from->offset), in.constant(to->size)});
  }
}

void call(Decoder &in) {
  in.take("uni");
  std::size_t next = 0;
  const Operand results = in.operand(0).bracket == '(' ? in.operand(next++) : Operand{};
  const std::string_view name = in.term(next++).word;
  const Operand arguments = next < in.operand_count() ? in.operand(next) : Operand{};
  const auto found = in.scopes.functions.find(name);
  if (found == in.scopes.functions.end()) in.fail(std::string(name) + " is not a function");
  Function &function = found->second;
  pass(in, arguments.terms, function.parameters, false);
  function.calls.push_back(static_cast<u32>(in.program.steps.size()));
  in.emit(nullptr, function.return_address, {}).flow = Flow::call;
  pass(in, results.terms, function.results, true);
}

void end_thread(Decoder &in) { in.emit(nullptr, {}, {}).flow = Flow::exit; }

void go_back(Decoder &in) {
  in.take("uni");
  if (!in.scopes.function) return end_thread(in);
  in.emit(nullptr, in.scopes.function->return_address, {}).flow = Flow::back;
}

void trap(Warp &, const Step &, Mask) { throw Trap{}; }

} // namespace

Opcodes flow_opcodes() {
  return {{"bra", branch},      {"brx", branch_by_index},
          {"call", call},       {"ret", go_back},
          {"exit", end_thread}, {"trap", [](Decoder &in) { in.emit(trap, {}, {}); }}};
}

} // namespace ptx
