// A formula as it is known from its text alone.
#pragma once

#include "core/context/context.hpp"
#include "ops/formula/syntax.hpp"

namespace davit::formula {

class Formula final : public Counted {
public:
  // From the cache, if the text is recent.
  static Ref<Formula> of(std::string_view source);

  explicit Formula(std::string_view words);

  // Unique in the process, and never reused.
  const uint64_t id;
  const std::string source;
  const Syntax syntax;

  size_t argument_count() const noexcept { return syntax.arguments.size(); }
  size_t result_count() const noexcept { return syntax.is_reduced.size(); }
  // Looks at `likely` first. Refuses an unknown name.
  size_t argument_named(const char *name, size_t likely) const;
  [[noreturn]] void refuse_missing(size_t argument) const;
};

// What a handle refers to. It belongs to the CPU's primary context, which is never closed.
class FormulaHandle final : public Object {
public:
  static constexpr Kind handle_kind = Kind::formula;

  explicit FormulaHandle(Ref<Formula> formula);

  const Ref<Formula> formula;

  Context &context() noexcept override { return *cpu_; }
  std::string describe() const override { return quoted(formula->source); }

private:
  Ref<Context> cpu_;
};

} // namespace davit::formula
