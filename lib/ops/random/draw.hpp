#pragma once

#include "core/context/stream.hpp"
#include "core/tensor/tensor.hpp"
#include "ops/random/distribution.hpp"
#include "ops/random/generator.hpp"

namespace davit::ops {

// The logical tensor of which a target is a block. Both have the target's rank.
struct Shard {
  Dims shape;
  Dims origin;
};

void require_inside(const Dims &block, const Shard &shard);
// Refuses a count that passes 64 bits.
uint64_t element_count(const Dims &whole);

// Fills the tensor and advances the generator. `shard` and `stream` may be null.
void draw(Generator &generator, const Distribution &distribution, Tensor &tensor,
          const Shard *shard, Stream *stream);

} // namespace davit::ops
