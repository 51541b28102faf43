// What programs and plans are cached by.
#pragma once

#include "ops/formula/cache.hpp"
#include "ops/formula/call.hpp"

#include <bit>

namespace davit::formula {

class Key {
public:
  explicit Key(std::pmr::memory_resource *memory) : words_(memory) { words_.reserve(usual_words); }

  void add(uint64_t word) {
    words_.push_back(word);
    // Independent of the last step but for a rotation, so the products overlap in time.
    hash_ = std::rotl(hash_, 7) + (word * 0x9E3779B97F4A7C15U);
  }
  void add(const Dims &dims) {
    for (const int64_t value : dims) add(static_cast<uint64_t>(value));
  }

  // What kind of thing each part of the call is. `add_tensor` and `add_shape` add the rest of it.
  void add(const Call &call, const auto &add_tensor, const auto &add_shape) {
    const auto add_head = [&](OperandKind kind, Dtype dtype, uint64_t count) {
      add(count << 40U | uint64_t{dtype} << 8U | static_cast<uint64_t>(kind));
    };
    const auto add_optional = [&](const Tensor *tensor) {
      if (tensor == nullptr) return add(0);
      add_head(OperandKind::tensor, tensor->layout.dtype, tensor->layout.rank());
      add_tensor(*tensor);
    };
    for (int32_t index = 0; index < std::ssize(call.operands); ++index) {
      const Operand &operand = call.operands[index];
      if (operand.kind == OperandKind::tensor)
        add_optional(&operand.tensor());
      else
        add_head(operand.kind, operand.dtype,
                 operand.kind == OperandKind::generator ? call.first_of_generator(index) : 0);
    }
    for (const Ref<Tensor> &out : call.outs) add_optional(out.get());
    add((call.shape != nullptr ? call.shape->size() + 1 : 0) +
        (call.shard != nullptr ? 256 * (call.shard->shape.size() + 1) : 0));
    if (call.shape != nullptr) add_shape(*call.shape);
  }

  uint64_t hash() const noexcept { return mixed(mixed(hash_, words_.size()), 0); }
  bool matches(const std::vector<uint64_t> &words) const noexcept {
    return std::ranges::equal(words_, words);
  }
  std::vector<uint64_t> words() const { return {words_.begin(), words_.end()}; }

private:
  static constexpr size_t usual_words = 64;

  std::pmr::vector<uint64_t> words_;
  uint64_t hash_ = 0;
};

} // namespace davit::formula
