#include "ops/formula/placement.hpp"

#include "core/context/placement.hpp"
#include "core/context/registry.hpp"

namespace davit::formula {

Placement placement_of(const Call &call, std::span<const Argument> arguments) {
  // Operands and then outs, counted together.
  const size_t count = call.operands.size() + call.outs.size();
  const auto tensor_at = [&](size_t index) -> Tensor * {
    if (index >= call.operands.size()) return call.outs[index - call.operands.size()].get();
    const Operand &operand = call.operands[index];
    return operand.kind == OperandKind::tensor ? &operand.tensor() : nullptr;
  };
  const auto where_is = [&](size_t index) {
    Tensor &tensor = *tensor_at(index);
    return text(index < arguments.size() ? named(arguments[index].name) : "an out", " is in ",
                memory_kind(tensor.memory()).name, " memory of ", tensor.context());
  };

  Stream *stream = call.stream;
  std::optional<size_t> first;
  std::optional<size_t> pinned;
  for (size_t index = 0; index < count; ++index) {
    Tensor *const tensor = tensor_at(index);
    if (tensor == nullptr) continue;
    if (reach_of(tensor->memory()) == Reach::host_and_gpu) {
      pinned = index;
      // As in other calls, pinned memory may come with a stream of its own context.
      if (stream != nullptr && &stream->context() == &tensor->context()) stream = nullptr;
    } else if (!first) {
      first = index;
    } else if (&tensor->context() != &tensor_at(*first)->context()) {
      fail(DAVIT_ERROR_CONTEXT_MISMATCH, where_is(*first), ", but ", where_is(index),
           "; move them to one place first");
    }
  }

  // The device is compared first, so that a refused call starts no context.
  if (call.place != 0 && (first ? &device_for(call.place) != &tensor_at(*first)->context().device
                                : pinned && device_for(call.place).is_gpu()))
    fail(DAVIT_ERROR_CONTEXT_MISMATCH, where_is(first ? *first : *pinned), ", but place is on ",
         device_for(call.place));
  Object *input = first ? static_cast<Object *>(tensor_at(*first)) : stream;
  for (size_t index = 0; input == nullptr && !pinned && index < call.operands.size(); ++index)
    input = call.operands[index].object.get();
  const bool falls_to_cpu = pinned && !first && call.place == 0 &&
                            (stream == nullptr || stream->context().device.is_gpu());
  Ref<Context> context =
      falls_to_cpu ? primary_context(cpu_device()) : context_for(call.place, input);
  if (first && context.get() != &tensor_at(*first)->context())
    fail(DAVIT_ERROR_CONTEXT_MISMATCH, where_is(*first), ", but place is ", *context);
  if (pinned && first && context->device.is_gpu())
    fail(DAVIT_ERROR_CONTEXT_MISMATCH, where_is(*first), ", but ", where_is(*pinned),
         ", which counts as the CPU's; move them to one place first");
  context->device.require_reachable();
  Queue &queue = queue_in(*context, stream);
  return {std::move(context), &queue};
}

} // namespace davit::formula
