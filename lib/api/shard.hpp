#pragma once

#include "api/entry.hpp"
#include "ops/random/draw.hpp"

#include <optional>

namespace davit::api {

// `rank` is the tensor's, where that is known yet.
inline std::optional<ops::Shard> checked_shard(const davit_shard *shard, std::optional<int> rank) {
  if (shard == nullptr) return std::nullopt;
  required_struct(shard, "shard", offsetof(davit_shard, rank) + sizeof shard->rank);
  if (rank && shard->rank != *rank)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "shard->rank is ", shard->rank,
         ", but the tensor's rank is ", *rank);
  return ops::Shard{checked_dims(shard->shape, shard->rank, "shard->shape"),
                    checked_dims(shard->origin, shard->rank, "shard->origin")};
}

} // namespace davit::api
