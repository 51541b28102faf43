#pragma once

#include "ops/command.hpp"

namespace davit {

// The plan must outlive each of these, but not their copies.
class CopyCommand final : public Command {
public:
  // `blocks` is for a recorded copy whose direct call would have waited for it.
  explicit CopyCommand(const CopyPlan &plan, bool blocks = false) noexcept
      : plan_(&plan), blocks_(blocks) {}

  std::unique_ptr<Command> copy() const override {
    auto other = std::make_unique<CopyCommand>(*plan_, blocks_);
    other->own_ = std::make_unique<CopyPlan>(*plan_);
    other->plan_ = other->own_.get();
    return other;
  }
  void run(Context &context, Queue &queue, std::span<const RngState> /*starts*/) override {
    context.engine().copy(*plan_, queue);
  }
  bool is_waited_for() const noexcept override { return blocks_; }

private:
  const CopyPlan *plan_;
  bool blocks_;
  std::unique_ptr<CopyPlan> own_;
};

class FillCommand final : public Command {
public:
  explicit FillCommand(const FillPlan &plan) noexcept : plan_(&plan) {}

  std::unique_ptr<Command> copy() const override {
    auto other = std::make_unique<FillCommand>(*plan_);
    other->own_ = std::make_unique<FillPlan>(*plan_);
    other->plan_ = other->own_.get();
    if (const auto *value = static_cast<const std::byte *>(plan_->value)) {
      other->value_.assign(value, value + plan_->element_bytes);
      other->own_->value = other->value_.data();
    }
    return other;
  }
  void run(Context &context, Queue &queue, std::span<const RngState> /*starts*/) override {
    context.engine().fill(*plan_, queue);
  }

private:
  const FillPlan *plan_;
  std::unique_ptr<FillPlan> own_;
  std::vector<std::byte> value_;
};

} // namespace davit
