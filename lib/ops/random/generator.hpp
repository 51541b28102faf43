#pragma once

#include "core/context/context.hpp"

#include <davit/numeric/philox.hpp>

namespace davit::ops {

struct RngState {
  numeric::StreamId stream{};
  uint64_t position = 0;
};

numeric::StreamId stream_from_entropy();

// A state that threads share, and a home.
class Generator final : public Object {
public:
  static constexpr Kind handle_kind = Kind::rng;

  // Guarded by a ShortLock.
  struct Cell {
    RngState state;
    // For a default that runs on entropy, the fork generation in which it must be drawn again.
    uint32_t stale_from = never;
    static constexpr uint32_t never = UINT32_MAX;
  };

  // Words set aside for one caller.
  struct Claim {
    RngState before;
    uint64_t start;
    uint64_t end;
  };

  Generator(Ref<Context> home, const RngState &state) noexcept;
  // The default generator of the home's device.
  explicit Generator(Ref<Context> home);

  Context &context() noexcept override { return *home_; }
  std::string describe() const override;

  // Handles of one default generator are different objects.
  bool shares_state_with(const Generator &other) const noexcept { return cell_ == other.cell_; }
  RngState state();
  void set_state(const RngState &state) noexcept;
  void reseed(uint64_t seed) noexcept;

  // Moves up to a multiple of `words_each` (1 or 2), then past `count` times that many words. A
  // count of 0 moves nothing. A run of draws may have other words before and after those.
  Claim claim(uint64_t count, uint64_t words_each, uint64_t before = 0, uint64_t after = 0);
  // Takes back a claim whose draw failed, unless the generator has moved on.
  void undo(const Claim &claim) noexcept;

private:
  bool is_default() const noexcept { return cell_ != &own_; }
  void refresh_entropy();

  Ref<Context> home_;
  Cell own_;
  Cell *cell_;
};

} // namespace davit::ops
