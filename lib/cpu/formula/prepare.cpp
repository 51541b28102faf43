// Shares a pass's blocks among threads, and walks through them.
#include "cpu/formula/prepare.hpp"

#include "cpu/formula/access.hpp"
#include "cpu/formula/choices.hpp"
#include "cpu/formula/compiler.hpp"
#include "cpu/formula/reductions.hpp"
#include "platform/thread_pool.hpp"

#include <algorithm>

namespace davit::cpu::formula {
namespace {

// Work is counted in simple operations on one element. This much pays for waking a thread.
constexpr double task_work = 1 << 20;
// More tasks than threads, so that a slow thread holds up little.
constexpr int64_t tasks_per_thread = 4;
// For a loop whose count is computed.
constexpr double assumed_turns = 64;

double work_of(Op op) {
  switch (op) {
  case Op::load:
  case Op::store:
  case Op::divide:
  case Op::sqrt: return 4;
  case Op::function:
  case Op::draw_bits:
  case Op::draw_integer: return 12;
  case Op::draw_normal: return 24;
  case Op::permute:
  case Op::search:
  case Op::floor_divide:
  case Op::modulo: return 64;
  default: return 1;
  }
}

// The work of one element.
class Work {
public:
  explicit Work(const Pass &pass)
      : stretches_{{4.0 * static_cast<double>(pass.reductions.size())}} {
    std::vector<size_t> open{0};
    for (const Instruction &instruction : pass.body) {
      if (instruction.op == Op::loop) {
        stretches_.push_back({1, open.back(), pass.body[instruction.inputs[0]]});
        open.push_back(stretches_.size() - 1);
      }
      if (instruction.op == Op::end_loop) open.pop_back();
      if (!instruction.is_uniform) stretches_[open.back()].work += work_of(instruction.op);
    }
  }

  double with(const PassArguments &arguments) const {
    double total = 0;
    for (const Stretch &stretch : stretches_) {
      double work = stretch.work;
      for (const Stretch *loop = &stretch; loop != stretches_.data();
           loop = &stretches_[loop->outer])
        work *= turns(loop->count, arguments);
      total += work;
    }
    return total;
  }

private:
  // The whole body, and then each loop.
  struct Stretch {
    double work;
    size_t outer = 0;
    Instruction count{Op::constant};
  };

  static double turns(const Instruction &count, const PassArguments &arguments) {
    if (count.op != Op::constant && count.op != Op::number) return assumed_turns;
    const uint64_t bits = count.op == Op::number ? arguments.numbers[count.slot] : count.immediate;
    return static_cast<double>(std::max<int64_t>(static_cast<int64_t>(bits), 1));
  }

  std::vector<Stretch> stretches_;
};

// How many words for each lane an instruction's steps may keep, in order to find its element.
size_t table_words(const Instruction &instruction, const Blocks &blocks) {
  const auto stride = [&] { return even_stride(blocks.columns, blocks.rows, instruction.slot); };
  const auto of_reader = [&]() -> size_t { return stride() == 1 ? 0 : 2; };
  switch (instruction.op) {
  case Op::load: return stride() && instruction.inputs[0] == no_value ? 0 : 1;
  case Op::store: return stride() ? 0 : 1;
  case Op::counter:
  case Op::search: return 1;
  case Op::draw_bits:
  case Op::draw_normal: return of_reader();
  case Op::draw_integer: return 1 + of_reader();
  case Op::sample: return 1 + (2 * of_reader());
  default: return 0;
  }
}

struct Plan {
  Plan(const Pass &pass, const PassLayout &layout, const Level &level)
      : blocks(pass, layout), body(compile_body(pass, blocks, level)),
        finish(pass.reductions.empty() ? Program() : compile_finish(pass, blocks, level)),
        reductions(pass, blocks, level), work(pass), operand_count(pass.operands.size()),
        finish_streaming(level.moves(1).finish_streaming) {}

  Blocks blocks;
  Program body;
  Program finish;
  ReductionPlan reductions;
  Work work;
  size_t operand_count;
  void (*finish_streaming)();
};

// A place in the grid.
class Cursor {
public:
  Cursor(const Plan &plan, const PassArguments &arguments, int64_t block)
      : blocks_(plan.blocks), operand_count_(plan.operand_count) {
    std::copy_n(arguments.starts.begin(), operand_count_, starts_.begin());
    for (size_t axis = 0; axis < blocks_.grid.size(); ++axis) {
      positions_[axis] = 0;
      if (block == 0) continue;
      move(axis, block % blocks_.grid[axis].extent);
      block /= blocks_.grid[axis].extent;
    }
  }

  const uint64_t *starts() const { return starts_.data(); }
  size_t columns() const { return count_of(blocks_.columns); }
  size_t rows() const { return count_of(blocks_.rows); }

  void advance() {
    for (size_t axis = 0; axis < blocks_.grid.size(); ++axis) {
      if (positions_[axis] + 1 < blocks_.grid[axis].extent) return move(axis, 1);
      move(axis, -positions_[axis]);
    }
  }

private:
  void move(size_t axis, int64_t steps) {
    positions_[axis] += steps;
    const uint64_t *const strides = blocks_.grid[axis].strides.data();
    for (size_t i = 0, count = operand_count_; i < count; ++i) starts_[i] += strides[i] * steps;
  }

  size_t count_of(const Side &side) const {
    const int axis = side.grid_axis;
    return axis >= 0 && positions_[axis] + 1 == blocks_.grid[axis].extent ? side.count_at_edge
                                                                          : side.count;
  }

  const Blocks &blocks_;
  size_t operand_count_;
  std::array<uint64_t, Pass::max_operands> starts_;
  // Each axis at least doubles a count that fits in 63 bits.
  std::array<int64_t, 63> positions_;
};

// On the heap, as the caller's stack may be small.
class Memory {
public:
  explicit Memory(size_t bytes)
      : bytes_(std::make_unique_for_overwrite<std::byte[]>(bytes + line_bytes)) {}

  std::byte *get() const {
    return bytes_.get() + (-reinterpret_cast<uintptr_t>(bytes_.get()) % line_bytes);
  }

private:
  std::unique_ptr<std::byte[]> bytes_;
};

// One thread's part of a reduction.
class Reducing {
public:
  Reducing(const Plan &plan, const PassArguments &arguments, int64_t block)
      : plan_(plan), cursor_(plan, arguments, block),
        memory_(plan.body.bytes + plan.finish.bytes + plan.reductions.bytes),
        body_(plan.body, memory_.get(), arguments, cursor_.starts()),
        finisher_(plan.finish, memory_.get() + plan.body.bytes, arguments, cursor_.starts()),
        reductions_(plan.reductions, memory_.get() + plan.body.bytes + plan.finish.bytes) {}

  // Starts afresh, and stays at the last of the blocks.
  void reduce(int64_t blocks) {
    reductions_.clear();
    for (;; cursor_.advance()) {
      body_.run(cursor_.columns(), cursor_.rows());
      reductions_.add(plan_.body, body_, cursor_.columns(), cursor_.rows());
      if (--blocks == 0) return;
    }
  }

  void merge(Reducing &other) { reductions_.merge(other.reductions_); }

  void finish() {
    reductions_.finish(finisher_, cursor_.columns());
    cursor_.advance();
  }

private:
  const Plan &plan_;
  Cursor cursor_;
  Memory memory_;
  Machine body_;
  Machine finisher_;
  Reductions reductions_;
};

// Where the given one of nearly equal shares begins.
int64_t share_start(int64_t total, int64_t shares, int64_t share) {
  return (total / shares * share) + std::min(share, total % shares);
}

// Calls `task(begin, end)` for each share.
template <class Task>
void share_out(int64_t total, int64_t shares, const Task &task) {
  if (shares == 1) return task(0, total);
  platform::parallel_for(shares, [&](int64_t share) {
    task(share_start(total, shares, share), share_start(total, shares, share + 1));
  });
}

class CpuPass final : public PreparedPass {
public:
  CpuPass(const Pass &pass, const PassLayout &layout) : plan_(pass, layout, best_level()) {
    for (const Instruction &instruction : pass.body)
      table_bytes_ += table_words(instruction, plan_.blocks) * plan_.blocks.lanes() * 8;
  }

  size_t table_bytes() const noexcept override { return table_bytes_; }

  void run(Engine & /*engine*/, const PassArguments &arguments, Queue & /*queue*/) const override {
    try {
      if (plan_.reductions.parts.empty())
        map(arguments);
      else
        reduce(arguments);
    } catch (const FailedCheck &failure) {
      *arguments.fault = failure.fault;
    }
  }

private:
  int64_t task_count(const PassArguments &arguments) const {
    const double worthwhile = std::min(static_cast<double>(plan_.blocks.count),
                                       static_cast<double>(plan_.blocks.elements) *
                                           plan_.work.with(arguments) / task_work);
    const int threads = worthwhile < 2 ? 1 : platform::thread_count();
    if (threads == 1) return 1;
    return static_cast<int64_t>(
        std::min(worthwhile, static_cast<double>(threads * tasks_per_thread)));
  }

  void map(const PassArguments &arguments) const {
    share_out(plan_.blocks.count, task_count(arguments), [&](int64_t begin, int64_t end) {
      Cursor cursor(plan_, arguments, begin);
      const Memory memory(plan_.body.bytes);
      Machine machine(plan_.body, memory.get(), arguments, cursor.starts());
      for (int64_t block = begin; block < end; ++block, cursor.advance())
        machine.run(cursor.columns(), cursor.rows());
      if (plan_.blocks.count > 1) plan_.finish_streaming();
    });
  }

  void reduce(const PassArguments &arguments) const {
    const int64_t length = plan_.blocks.per_result;
    const int64_t runs = plan_.blocks.count / length;
    const int64_t tasks = task_count(arguments);
    if (runs < tasks)
      return reduce_in_pieces(arguments, runs, std::min(length, (tasks + runs - 1) / runs));
    share_out(runs, tasks, [&](int64_t begin, int64_t end) {
      Reducing reducing(plan_, arguments, begin * length);
      for (int64_t run = begin; run < end; ++run) {
        reducing.reduce(length);
        reducing.finish();
      }
    });
  }

  // For too few results to go round.
  void reduce_in_pieces(const PassArguments &arguments, int64_t runs, int64_t pieces) const {
    const int64_t length = plan_.blocks.per_result;
    std::vector<std::unique_ptr<Reducing>> parts(runs * pieces);
    platform::parallel_for(runs * pieces, [&](int64_t task) {
      const int64_t begin = share_start(length, pieces, task % pieces);
      parts[task] = std::make_unique<Reducing>(plan_, arguments, (task / pieces * length) + begin);
      parts[task]->reduce(share_start(length, pieces, (task % pieces) + 1) - begin);
    });
    for (int64_t first = 0; first < runs * pieces; first += pieces) {
      for (int64_t piece = 1; piece < pieces; ++piece) parts[first]->merge(*parts[first + piece]);
      parts[first]->finish();
    }
  }

  Plan plan_;
  size_t table_bytes_ = 0;
};

} // namespace

std::unique_ptr<PreparedPass> prepare(const Pass &pass, const PassLayout &layout) {
  if (pass.sums_prefixes) return prepare_prefix_sums(layout);
  return std::make_unique<CpuPass>(pass, layout);
}

} // namespace davit::cpu::formula
