// Running a formula whose text is the library's own.
#pragma once

#include "ops/formula/call.hpp"

#include <vector>

namespace davit::formula {

inline Operand operand_of(Ref<Tensor> tensor) {
  return {.kind = OperandKind::tensor, .dtype = {}, .object = std::move(tensor)};
}
inline Operand operand_of(ops::Generator &generator) {
  return {.kind = OperandKind::generator, .dtype = {}, .object = Ref(&generator)};
}
inline Operand operand_of(int64_t number) {
  return {OperandKind::integer, {}, static_cast<uint64_t>(number), nullptr};
}

struct NamedOperand {
  std::string_view name;
  Operand operand;
};

// Gives the results. The operands are taken from `names`, which may hold more than the text uses.
// `call` has the rest, and its outs may be fewer than the results. An error names no line or
// column, since the user has written no text.
std::vector<Ref<Tensor>> evaluate(std::string_view source, std::span<const NamedOperand> names,
                                  Call call);
inline std::vector<Ref<Tensor>>
evaluate(std::string_view source, std::initializer_list<NamedOperand> names, const Call &call) {
  return evaluate(source, std::span(names), call);
}

} // namespace davit::formula
