#include "ops/borrow.hpp"

#include "core/base/log.hpp"
#include "ops/graph/graph.hpp"
#include "ops/submission.hpp"

namespace davit {

Borrow::Borrow(Tensor &tensor, Access access, Borrower borrower, Stream *stream)
    : block_(&tensor.block()), access_(access) {
  if (access == Access::write) tensor.require_mutable("tensor");
  Submission submission(context(), stream);
  Graph::require_lendable(*block_);
  if (borrower == Borrower::host) {
    tensor.require_host_accessible();
    if (stream != nullptr) submission.queue();
  }
  if (borrower == Borrower::host || !context().is_asynchronous()) {
    block_->wait_on_host(access);
  } else {
    const bool is_library = borrower == Borrower::library;
    ordered_at_ = is_library ? submission.order_for_library(*block_, access)
                             : submission.order(*block_, access);
    queue_ = Ref(&queue_in(context(), stream));
    if (!is_library && !submission.is_recorded() &&
        queue_->hold_back_counterparts() == Counterparts::missed)
      block_->wait_on_host(access);
  }
  ++block_->loans;
}

Borrow::~Borrow() {
  // A foreign stream may be gone by now.
  if (queue_ && !queue_->is_foreign() && context().device.is_reachable())
    attempt("following a borrower",
            [&] { Submission(context(), *queue_).follow(*block_, access_, ordered_at_); });
  if (queue_) block_->accesses.mark_unknown();
  --block_->loans;
}

std::string Borrow::describe() const {
  return text(access_ == Access::write ? "for writing" : "for reading", " at ",
              hexadecimal(block_->address));
}

void Borrow::end() {
  // Two threads cannot get here, as only one of them can withdraw the handle.
  if (!queue_) return;
  Submission(context(), *queue_).follow(*block_, access_, ordered_at_);
  queue_ = nullptr;
}

} // namespace davit
