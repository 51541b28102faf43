#include "ops/sparse/move.hpp"

#include "ops/batch.hpp"
#include "ops/sparse/indices.hpp"

namespace davit {

std::vector<Ref<Tensor>> move_sparse(const Sparse &sparse, const Request &request,
                                     Dtype index_dtype) {
  if (index_dtype != DAVIT_DTYPE_SAME) require_index_dtype(index_dtype, "index_dtype");
  // Refuses a bad request before anything is read or moved.
  target_for(*sparse.values, request);
  if (index_dtype == DAVIT_INT32 && sparse.index_dtype() == DAVIT_INT64) {
    const bool is_sources =
        request.stream != nullptr && &request.stream->context() == &sparse.values->context();
    require_narrowable(sparse, is_sources ? request.stream : nullptr);
  }

  Request for_indices = request;
  for_indices.dtype = index_dtype;
  for_indices.flags &= ~uint32_t{DAVIT_COPY_FLOATS_ONLY};
  std::vector<Ref<Tensor>> indices;
  for (const SparseAxis *axis : sparse.axes()) indices.push_back(axis->tensor);
  std::vector<Ref<Tensor>> moved = move_batch(indices, for_indices);
  moved.insert(moved.begin(), std::move(move_batch({&sparse.values, 1}, request).front()));
  return moved;
}

} // namespace davit
