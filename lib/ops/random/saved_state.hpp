// A generator's state as bytes. docs/random.md gives the format.
#pragma once

#include "ops/random/generator.hpp"

#include <davit/random.h>

#include <array>
#include <span>

namespace davit::ops {

using SavedState = std::array<uint8_t, DAVIT_RNG_SAVED_BYTES>;

SavedState save_state(const RngState &state) noexcept;
RngState load_state(std::span<const uint8_t> bytes);

} // namespace davit::ops
