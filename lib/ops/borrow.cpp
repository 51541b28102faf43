#include "ops/borrow.hpp"

#include "core/error.hpp"

namespace davit {

Borrow::Borrow(Tensor &tensor, Access access, bool is_for_host, Stream *stream)
    : block_(&tensor.block()), access_(access) {
  if (access == Access::write) tensor.require_mutable("tensor");
  Queue &queue = queue_in(context(), stream);
  if (is_for_host && tensor.memory() == DAVIT_MEMORY_DEVICE)
    fail(DAVIT_ERROR_UNSUPPORTED, "tensor is in device memory on ", context(),
         ", which the host cannot reach; copy it to the CPU first");
  if (is_for_host || !context().is_asynchronous()) {
    wait_on_host(*block_, access);
  } else {
    queue.refuse_capture();
    ordered_at_ = block_->usage.order(queue, access);
    queue_ = Ref(&queue);
  }
  ++block_->loans;
}

Borrow::~Borrow() {
  if (queue_) block_->usage.mark_unknown();
  --block_->loans;
}

std::string Borrow::describe() const {
  return text(access_ == Access::write ? "for writing" : "for reading", " at ",
              hexadecimal(block_->address));
}

void Borrow::end() {
  // Two threads cannot get here, as only one of them can withdraw the handle.
  if (!queue_) return;
  if (queue_->is_foreign()) queue_->refuse_capture();
  note_work(*block_, *queue_, access_, ordered_at_);
  queue_ = nullptr;
}

} // namespace davit
