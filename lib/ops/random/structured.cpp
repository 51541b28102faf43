#include "ops/random/structured.hpp"

#include "ops/formula/evaluate.hpp"
#include "ops/formula/lowering.hpp"
#include "ops/formula/weights.hpp"

#include <cmath>

namespace davit::ops {
namespace {

using formula::Operand;
using formula::operand_of;
using formula::OperandKind;
using formula::refuse;

void fill(const DrawRequest &request, std::string_view source, const Operand &parameter) {
  fill_by_formula(request, source, {&parameter, 1});
}

Dtype integer_type(const DrawRequest &request) {
  const Dtype dtype = request.tensor.layout.dtype;
  if (!dtype.converts() || dtype.is_complex() || !formula::is_integer(scalar_of(dtype)))
    fail(DAVIT_ERROR_UNSUPPORTED, request.row.name, " gives integers of 8 to 64 bits, not ", dtype);
  return dtype;
}

Ref<Tensor> tensor_parameter(const DrawRequest &request) {
  if (request.parameters[0].kind != OperandKind::tensor)
    refuse(request.row.listed.at[0].name,
           " must be a tensor, with the categories along its last axis");
  return Ref(&request.parameters[0].tensor());
}

} // namespace

int64_t whole_parameter(const DrawRequest &request, int index) {
  const Operand &given = request.parameters[index];
  const char *const name = request.row.listed.at[index].name;
  const auto real = std::bit_cast<double>(given.bits);
  if (given.kind == OperandKind::real && real >= 0 && real <= 0x1p53 && std::trunc(real) == real)
    return static_cast<int64_t>(real);
  const auto whole = static_cast<int64_t>(given.bits);
  if (given.kind == OperandKind::integer && whole >= 0) return whole;
  refuse(name, " must be a whole number from 0 to 2^63 - 1, but is ",
         given.kind == OperandKind::real      ? text(real)
         : given.kind != OperandKind::integer ? text("a tensor")
         : given.dtype == DAVIT_UINT64        ? text(given.bits)
                                              : text(whole));
}

Dtype working_type(const DrawRequest &request) {
  const Dtype dtype = request.tensor.layout.dtype;
  if (dtype != DAVIT_FLOAT16 && dtype != DAVIT_BFLOAT16 && dtype != DAVIT_FLOAT32 &&
      dtype != DAVIT_FLOAT64)
    fail(DAVIT_ERROR_UNSUPPORTED, request.row.name,
         " gives float16, bfloat16, float32 or float64, not ", dtype);
  return dtype == DAVIT_FLOAT64 ? DAVIT_FLOAT64 : DAVIT_FLOAT32;
}

void draw_permutation(const DrawRequest &request) {
  fill(request, text("permutation(rng, n, dtype=", integer_type(request), ")"),
       operand_of(whole_parameter(request, 0)));
}

void draw_categorical(const DrawRequest &request) {
  const char *const name = request.row.listed.at[0].name;
  fill(request, text("categorical(rng, ", name, "=", name, ", dtype=", integer_type(request), ")"),
       operand_of(tensor_parameter(request)));
}

// A gamma of shape a is one of shape a + 1 times exp(-e / a), for an exponential e. That factor
// underflows for a tiny a, so each is taken relative to the greatest in its row. `s` keeps e / a
// finite for the greatest a, and dividing by `top` keeps the sum finite.
void draw_dirichlet(const DrawRequest &request) {
  const Dtype real = working_type(request);
  const Ref<Tensor> alpha = tensor_parameter(request);
  const Dims &shape = request.tensor.layout.shape;
  const Dims &given = alpha->layout.shape;
  const auto is_stretched = [](int64_t own, int64_t other) { return own == other || own == 1; };
  if (given.empty() || given.size() > shape.size() || given.back() != shape.back() ||
      !std::equal(given.begin(), given.end(), shape.end() - given.size(), is_stretched))
    refuse("alpha has shape ", given, ", but must broadcast to the tensor's shape ", shape,
           " and have the same last axis");
  if (request.shard != nullptr && request.shard->shape.back() != shape.back())
    refuse("the shard's whole has rows of ", request.shard->shape.back(),
           " and the block has rows of ", shape.back(),
           ", but a row of a Dirichlet draw cannot be split");
  formula::require_real(alpha->layout.dtype, "alpha");
  formula::require_weights(alpha, "alpha", real, request.stream);
  fill(request,
       text("a = ", real, "(alpha); top = max(a, axis=-1, keepdims=true); s = minimum(top, 1)\n",
            "g = gamma(rng, a + 1, dtype=", real, ") / maximum(top, 1)\n",
            "t = where(a > 0, exponential(rng, dtype=", real,
            ") * minimum(s / a, 2.0**100), inf)\n",
            "x = g * exp((min(t, axis=-1, keepdims=true) - t) / s)\n",
            "x / sum(x, axis=-1, keepdims=true)"),
       operand_of(alpha));
}

} // namespace davit::ops
