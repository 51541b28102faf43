// A decoded module. A statement becomes one or more steps, each a handler and the slots it works
// on.
//
// A slot holds a value for each lane of a warp, zero-extended from its register's width to 64 bits,
// so one handler serves integers of every width. Nothing recurses, so each register and variable
// of each function has one fixed place.
#pragma once

#include "ptx.hpp"

#include <array>
#include <string_view>

namespace ptx {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using u128 = __uint128_t;

constexpr unsigned warp_size = 32;
using Mask = u32;
using Lanes = std::array<u64, warp_size>;

constexpr u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

struct Slot {
  u32 index = 0;
  std::uint8_t bits = 64;
  bool is_constant = false;
};

// The slots that come before the program's registers.
namespace fixed {
enum : std::uint8_t { sink, thread, block, threads, blocks, lane, carry, temporaries, count = 20 };
}

enum class Kind : std::uint8_t { untyped, unsigned_integer, signed_integer, real, bfloat };

struct Type {
  Kind kind = Kind::untyped;
  // A predicate has one.
  unsigned bits = 0;
  // Two 16-bit floats.
  bool is_pair = false;

  bool is_signed() const { return kind == Kind::signed_integer; }
  bool is_float() const { return kind >= Kind::real; }
};

constexpr Type predicate_type{Kind::untyped, 1};
constexpr Type u32_type{Kind::unsigned_integer, 32};
constexpr Type u64_type{Kind::unsigned_integer, 64};

// What a handler knows besides its operands.
struct Form {
  Form() = default;
  Form(Type type, u32 choice = 0)
      : all(low_bits(type.bits)), sign(type.is_signed() ? (all >> 1) + 1 : 0), bits(type.bits),
        option(choice) {}

  u64 extend(u64 value) const { return (value ^ sign) - sign; }
  bool less(u64 a, u64 b) const { return (a ^ sign) < (b ^ sign); }

  u64 all = 0;
  // The top bit of a signed type, or else zero.
  u64 sign = 0;
  u32 bits = 0;
  u32 option = 0;
};

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter };
enum class Rounding : std::uint8_t { nearest, zero, down, up };
enum class Flow : std::uint8_t { next, branch, table, call, back, exit, warp_sync, block_sync };

struct Warp;
struct Step;
using Handler = void (*)(Warp &, const Step &, Mask);

struct Step {
  Handler run = nullptr;
  Flow flow = Flow::next;
  bool is_guarded = false;
  bool runs_if = true;
  Space space = Space::generic;
  u32 line = 0;
  Slot guard;
  Slot to;
  std::array<Slot, 4> from;
  Form form;
  // Where a branch or a call goes, or what is added to an address.
  u64 target = 0;
};

enum class Storage : std::uint8_t { arguments, module, block, thread };

struct Variable {
  std::string_view name;
  Space space = Space::generic;
  Storage storage = Storage::module;
  u64 address = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
};

// An address tells which variable it belongs to, so an overrun never lands in the next one.
constexpr unsigned variable_shift = 20;
// Added to make a variable's address generic. No allocation lies there.
constexpr u64 generic_window = u64{0x7e} << 56;

struct Program {
  std::string text;
  std::vector<Kernel> kernels;
  std::vector<Step> steps;
  std::vector<Lanes> constants;
  std::vector<Variable> variables;
  std::vector<std::uint8_t> slot_bits = std::vector<std::uint8_t>(fixed::count, 1);
  std::vector<std::byte> module_bytes;
  std::size_t block_bytes = 0;
  std::size_t thread_bytes = 0;

  Slot new_slot(unsigned bits) {
    slot_bits.push_back(static_cast<std::uint8_t>(bits));
    return {static_cast<u32>(slot_bits.size() - 1), slot_bits.back()};
  }
};

// The line's number and its text, to begin a message with.
std::string describe_line(std::string_view text, u32 line);

} // namespace ptx
