#include "exchange/loan.hpp"

#include "core/report.hpp"

namespace davit {

Loan::Loan(Tensor &tensor, Access access, Consumer consumer, Stream *stream)
    : storage(tensor.storage), access(access) {
  Block &block = tensor.block();
  Queue &queue = queue_in(tensor.context(), stream);
  tensor.context().device.require_reachable();
  if (consumer != Consumer::unordered && tensor.context().is_asynchronous()) {
    queue.refuse_capture();
    // The consumer may be the host.
    if (tensor.memory() != DAVIT_MEMORY_DEVICE) wait_on_host(block, access);
    ordered_at_ = block.usage.order(queue, access);
  }
  if (consumer == Consumer::on_stream && !queue.is_foreign()) queue_ = Ref(&queue);
  ++block.loans;
  ++live_export_count;
}

Loan::~Loan() {
  Block &block = *storage->block;
  if (queue_)
    note_work(block, *queue_, access, ordered_at_);
  else if (block.context->is_asynchronous() && block.bytes > 0)
    block.usage.mark_unknown();
  --block.loans;
  --live_export_count;
}

} // namespace davit
