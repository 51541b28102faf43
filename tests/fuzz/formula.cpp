// Formulas: text that is mostly well formed and sometimes damaged, run on tensors of any type.
#include "targets.hpp"

#include <algorithm>
#include <string_view>

namespace fuzz {
namespace {

// A form in which each $ is an expression.
std::string expression(Input &input, int depth);

std::string filled(Input &input, std::string_view form, int depth) {
  std::string text;
  for (const char letter : form)
    text += letter == '$' ? expression(input, depth) : std::string{letter};
  return text;
}

std::string expression(Input &input, int depth) {
  if (depth == 0 || input.is_spent() || input.one_in(5)) {
    if (input.one_in(12)) return std::to_string(input.usually(1));
    return input.pick({"x", "x", "x", "y", "y", "v", "n", "\u03c3", "2", "-1", ".5", "1e-3", "0xff",
                       "nan", "True", "index(0)", "normal(rng)", "bits(rng, dtype=uint64)"});
  }
  const char *const form =
      input.one_in(2) ? input.pick({"$ + $", "$ - $", "$ * $", "$ / $", "$ // $", "$ % $",
                                    "($) ** $", "-$", "($ < $ <= $)", "($ == $)", "($ & $)",
                                    "($ << $)", "~$", "(not $)", "($ or $)", "(\r\n$ # note\n)"})
                      : input.pick({"where($, $, $)",
                                    "clip($, $, $)",
                                    "fma($, $, $)",
                                    "abs($)",
                                    "round($)",
                                    "exp($)",
                                    "lgamma($)",
                                    "atan2($, $)",
                                    "int8($)",
                                    "uint64($)",
                                    "bool($)",
                                    "bfloat16($)",
                                    "float8_e5m2($)",
                                    "sum($)",
                                    "mean($, axis=n)",
                                    "var($, axis=(0, -1), ddof=$)",
                                    "max($, axis=-1, keepdims=true)",
                                    "argmin($)",
                                    "any($)",
                                    "partial_sum($)",
                                    "finish_sum($)",
                                    "t[$]",
                                    "t[int32($) % 3]",
                                    "y[$, $]",
                                    "uniform(rng, $, $)",
                                    "integers(rng, $, $)",
                                    "bernoulli(rng, p=$, dtype='float16')"});
  return filled(input, form, depth - 1);
}

std::string program(Input &input) {
  std::string text;
  while (input.one_in(3))
    text +=
        filled(input,
               input.pick({"v = $\n", "v += $;", "v, y = $, $\n", "for k in range(n) { v = $ }\n",
                           "for k in range(3, 0, -2) {\n for n in range(2) { v *= k + $ }\n};"}),
               2);
  return text + filled(input, input.one_in(6) ? "$, $" : "$", input.below(4));
}

// Of 2 or 3 along each axis, or 1, or now and then of nothing or of a partial sum's words.
struct Layout {
  davit_dtype dtype;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;

  static Layout any(Input &input, int rank) {
    Layout layout{input.pick<davit_dtype>({DAVIT_FLOAT32, DAVIT_FLOAT32, DAVIT_FLOAT64, DAVIT_INT64,
                                           DAVIT_INT32, DAVIT_UINT8, DAVIT_FLOAT16, DAVIT_BOOL}),
                  {},
                  {}};
    for (; rank > 0; --rank) {
      const int64_t usual = 2 + (rank % 2);
      layout.shape.push_back(input.one_in(8) ? input.pick({0, 1, 1, 72}) : usual);
      layout.strides.push_back(input.pick({1, 1, 0, -1}));
    }
    return layout;
  }

  davit_tensor in(const Arena &arena) const {
    davit_tensor tensor = 0;
    require_ok(davit_tensor_wrap(arena.device, 0, arena.at(Arena::size / 2), dtype, shape.data(),
                                 strides.data(), static_cast<int32_t>(shape.size()),
                                 DAVIT_TENSOR_READ_ONLY, 0, nullptr, nullptr, &tensor));
    return tensor;
  }
};

// Unlike other messages, these quote the user's names, which need not be ASCII.
davit_code code_of(davit_error *error) {
  if (error == nullptr) return 0;
  const davit_code code = davit_error_code(error);
  const std::string_view message = davit_error_message(error);
  const auto is_control = [](unsigned char letter) { return letter < ' ' && letter != '\n'; };
  if (message.empty() || message.size() > 4096 || std::ranges::any_of(message, is_control) ||
      (code != DAVIT_ERROR_INVALID_ARGUMENT && code != DAVIT_ERROR_OUT_OF_RANGE &&
       code != DAVIT_ERROR_LIMIT && code != DAVIT_ERROR_UNSUPPORTED))
    require_ok(error);
  davit_error_free(error);
  return code;
}

struct Outcome {
  davit_code code = 0;
  uint64_t position = 0;
  std::vector<std::vector<uint8_t>> results;

  bool operator==(const Outcome &) const = default;
};

std::vector<davit_operand> operands_for(davit_formula formula, int32_t count, Input &input,
                                        const Arena &arena, davit_rng rng) {
  std::vector<davit_operand> operands(count);
  for (int32_t i = 0; i < count; ++i) {
    davit_operand &operand = operands[i];
    uint32_t flags = 0;
    operand.struct_size = sizeof operand;
    require_ok(davit_formula_get_argument(formula, i, &operand.name, &flags));
    const std::string_view name = operand.name;
    operand.kind = DAVIT_OPERAND_HANDLE;
    if ((flags & DAVIT_FORMULA_GENERATOR) != 0) {
      operand.handle = rng;
    } else if (name == "n") {
      operand.kind = DAVIT_OPERAND_INTEGER;
      operand.integer = input.below(4) - 1;
    } else if (name == "\u03c3") {
      operand.kind = DAVIT_OPERAND_REAL;
      operand.real = static_cast<double>(input.usually(1)) / 4;
    } else {
      operand.handle = Layout::any(input, name == "t" ? 1 : 2 - input.below(4) / 3).in(arena);
    }
  }
  return operands;
}

// A run must give what its description says, and a failed one must leave the generator.
Outcome run(davit_formula formula, Input input, const Arena &arena, bool only_describes) {
  davit_formula_info counts{sizeof counts, 0, 0};
  davit_rng_state state{sizeof state, 0, 0, 0};
  davit_rng rng = 0;
  require_ok(davit_formula_get_info(formula, &counts));
  require_ok(davit_rng_create(arena.device, 1, 0, &rng));
  const auto operands = operands_for(formula, counts.argument_count, input, arena, rng);
  const int64_t shape[] = {2, 3};
  const int64_t whole[] = {input.usually(4), input.usually(3)};
  const int64_t origin[] = {input.usually(1), 0};
  const davit_shard shard{sizeof shard, whole, origin, 2};
  davit_formula_call call{};
  call.struct_size = sizeof call;
  call.operands = operands.data();
  call.operand_count = counts.argument_count;
  call.place = arena.device;
  if (input.one_in(3)) call.shape = shape, call.rank = 2;
  if (input.one_in(6)) call.shard = &shard;

  Outcome outcome;
  davit_tensor_info last{};
  last.struct_size = sizeof last;
  outcome.code = code_of(davit_formula_describe(formula, &call, counts.result_count - 1, &last));
  if (!only_describes) {
    const davit_code described = outcome.code;
    std::vector<davit_tensor> results(counts.result_count);
    outcome.code = code_of(davit_formula_run(formula, &call, results.data(), counts.result_count));
    REQUIRE(described == 0 || described == outcome.code);
    if (outcome.code == 0) {
      const davit_tensor_info made = info_of(results.back());
      REQUIRE(made.dtype == last.dtype && made.rank == last.rank &&
              std::equal(made.shape, made.shape + made.rank, last.shape));
      for (const davit_tensor result : results) {
        outcome.results.push_back(bytes_of(result));
        require_ok(davit_release(result));
      }
    }
  }
  require_ok(davit_rng_get_state(rng, &state));
  outcome.position = state.position;
  REQUIRE(state.position == 0 || !outcome.results.empty());
  for (const davit_operand &operand : operands)
    if (operand.handle != rng) require_ok(davit_release(operand.handle));
  require_ok(davit_release(rng));
  return outcome;
}

} // namespace

bool formula(Input &input) {
  const std::string whole = program(input);
  std::string text = whole;
  if (input.one_in(4)) input.damage(text);
  if (input.one_in(16))
    text += input.text({"(", ")", "[", "{", "}", "for ", "=", ",", "\\\n", "'", "1_", "0x", "1e",
                        "\u2212", "\ufeff", "\xc3", "\xf0\x9f", "sum(", "axis="});
  davit_formula made = 0;
  if (code_of(davit_formula_create(text.c_str(), &made)) != 0) return false;

  // Damage can give a loop any count.
  const bool may_be_long = text != whole && text.find("range") != std::string::npos;
  const Arena &other = input.one_in(16) ? Arena::gpu() : Arena::host();
  const Outcome outcome = run(made, input, Arena::host(), may_be_long);
  // The second run finds the first one's plan in the cache.
  REQUIRE(run(made, input, other, may_be_long) == outcome);
  require_ok(davit_release(made));
  return outcome.code == 0;
}

} // namespace fuzz
