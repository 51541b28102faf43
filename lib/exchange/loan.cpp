#include "exchange/loan.hpp"

#include "core/base/log.hpp"
#include "core/context/report.hpp"
#include "ops/graph/graph.hpp"
#include "ops/submission.hpp"

namespace davit {

bool is_in_primary_beside(Tensor &tensor, Stream *stream) noexcept {
  if (stream == nullptr) return false;
  const Context &theirs = stream->context();
  return &theirs != &tensor.context() && theirs.kind == DAVIT_CONTEXT_PRIMARY &&
         &theirs.device == &tensor.context().device;
}

Loan::Loan(Tensor &tensor, Access access, Consumer consumer, Stream *stream)
    : storage(tensor.storage), access(access) {
  Block &block = tensor.block();
  const bool is_beside = consumer == Consumer::on_stream && is_in_primary_beside(tensor, stream);
  Submission submission(tensor.context(), is_beside ? nullptr : stream);
  tensor.context().device.require_reachable();
  Graph::require_lendable(block);
  if (consumer != Consumer::unordered && tensor.context().is_asynchronous()) {
    // Only a consumer that stays on the stream can be part of a capture.
    const bool stays = consumer == Consumer::on_stream && !is_beside;
    const bool may_be_host = tensor.is_host_accessible();
    Queue &queue = stays && !may_be_host ? queue_in(tensor.context(), stream) : submission.queue();
    if (may_be_host) block.wait_on_host(access);
    if (stays) {
      ordered_at_ = submission.order_for_library(block, access);
      if (!queue.is_foreign()) queue_ = Ref(&queue);
    } else {
      submission.order(block, access);
    }
    if (is_beside) Submission(stream->context(), stream).queue().wait_for(*queue.record(false));
  }
  ++block.loans;
  ++live_export_count;
}

Loan::~Loan() {
  Block &block = *storage->block;
  if (block.context->is_asynchronous()) {
    const auto follow = [&] {
      Submission(context_of(block), *queue_).follow(block, access, ordered_at_);
    };
    const bool is_followed =
        queue_ && block.context->device.is_reachable() && attempt("following a consumer", follow);
    if (!is_followed && block.bytes > 0) block.accesses.mark_unknown();
  }
  --block.loans;
  --live_export_count;
}

} // namespace davit
