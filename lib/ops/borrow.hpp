// Lending a tensor's memory to work that Davit does not queue.
#pragma once

#include "core/stream.hpp"
#include "core/tensor.hpp"

namespace davit {

class Borrow final : public Object {
public:
  static constexpr Kind handle_kind = Kind::borrow;

  Borrow(Tensor &tensor, Access access, bool is_for_host, Stream *stream);
  ~Borrow() override;

  Context &context() noexcept override { return *block_->context; }
  std::string describe() const override;
  // Notes the borrower's work.
  void end();

private:
  Ref<Block> block_;
  // Null once there is no work to account for.
  Ref<Queue> queue_;
  Access access_;
  Usage::Moment ordered_at_ = 0;
};

} // namespace davit
