/* Text as people type it, and what they are told when it is wrong. */
#include "calls.h"

#include <stdio.h>
#include <string.h>

typedef struct mistake {
  const char *text;
  const char *place;
  const char *hint;
} mistake;

static const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;

TEST(text_is_read_as_python_reads_it) {
  static const struct {
    const char *text;
    double value;
  } cases[] = {
      {"\xEF\xBB\xBF"
       "a = 1_000\r\n\tb = .5 # half\r\na * b\r\n",
       500},
      {"(1e-3 +\n 2.) * 0x10 - \\\n 0b11", ((1e-3 + 2) * 16) - 3},
      {"-2 ** 2 + 2 ** -1 + 2 ** 3 ** 2", 508.5},
      {"-7 // 2 * 10 + -7 % 3", -38},
      {"1 + 2 << 3 | 1 & 3", 25},
      {"(1 < 2 < 3) + (3 > 2 > 2) * 2 + (not 1 == 2 and True or false) * 4", 5},
      {"3 \u00D7 4 \u2212\u00A02", 10},
      {"a, b = 1, 2; (a, b) = (b, a,); a -= 5; a * b", -3},
      {"max = 3; sum = max * 2; sum(sum) + max(max)", 9},
      {"s = 0\nfor k in range(10, 0, -3)\n{\n s += k\n}\ns * 100 + k", 2201},
      {"-9223372036854775808 + sum(0, dtype=\u201Cint64\u201D)", -0x1p63},
      {"x = pi", 0x1.921fb54442d18p+1},
  };
  const davit_tensor out = empty_of(cpu_device(), DAVIT_FLOAT64, NULL, 0);
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    assert_ok(try_formula(cases[i].text, CALL(INTO(out)), NULL));
    assert_values(out, double, cases[i].value);
  }
}

TEST(a_message_shows_the_line_with_a_caret) {
  davit_formula formula = 0;
  davit_error *error = davit_formula_create("y = 1\r\nσ = y +\tsqtr(y)\r\nσ", &formula);
  assert_string_equal(davit_error_message(error),
                      "line 2, column 9: there is no function \"sqtr\"; did you mean \"sqrt\"?\n"
                      "  σ = y + sqtr(y)\n"
                      "          ^");
  davit_error_free(error);
  error = davit_formula_create(repeated("", "x + ", 5000, "$"), &formula);
  assert_contains(davit_error_message(error), "column 20001");
  assert_true(strlen(davit_error_message(error)) < 300);
  davit_error_free(error);
}

TEST(mistakes_in_the_text_have_a_place_and_a_hint) {
  static const mistake mistakes[] = {
      {"", "line 1, column 1", "empty"},
      {"x ^ 2", "column 3", "**"},
      {"a && b", "column 3", "\"and\""},
      {"!a", "column 1", "\"not\""},
      {"1 + np.exp(x)", "column 5", "\"exp\" alone"},
      {"a if c else b", "column 3", "where(c, a, b)"},
      {"for k in range(3):\n  x += 1\nx", "column 18", "{ ... }"},
      {"for k in range(3) { x += 1 }", "column 29", "ends with a loop"},
      {"for k in x { y = 1 }; y", "column 10", "range(n)"},
      {"2x", "column 1", "*"},
      {"2 (x)", "column 3", "*"},
      {"x \u2013 1", "column 3", "en dash"},
      {"x \u221A 1", "column 3", "U+221A"},
      {"x + \xFF", "column 5", "UTF-8"},
      {"exp(x", "column 4", "never closed"},
      {"(x]", "column 3", "does not match"},
      {"x +\n1", "line 1, column 4", "brackets"},
      {"y = x\n+ 1", "line 2, column 1", "brackets"},
      {"x * 2\n- y", "line 1, column 1", "never used"},
      {"max(a, b)", "column 8", "maximum(a, b)"},
      {"sum(x, 0)", "column 8", "need names"},
      {"sum(x, keepdms=true)", "column 16", "\"keepdims\""},
      {"clip(x, 0)", "column 1", "\"high\""},
      {"ln(x)", "column 1", "log(x)"},
      {"normal(rng, dtype=flaot64)", "column 19", "\"float64\""},
      {"normal(rng) + rng", "column 15", "generator"},
      {"y = x + 1; y[0]", "column 12", "only an argument"},
      {"x[1:]", "column 4", "slices"},
      {"x[0] = 1", "column 6", "plain names"},
      {"a, b = 1", "column 1", "2 on the left"},
      {"(a, b) + 1", "column 1", "tuple"},
      {"99999999999999999999", "column 1", "too large"},
  };
  for (const mistake *one = mistakes; one < mistakes + COUNT_OF(mistakes); ++one) {
    davit_formula formula = 0;
    assert_error_gives(davit_formula_create(one->text, &formula), invalid, one->place, one->hint);
  }
}

TEST(mistakes_in_types_and_shapes_have_a_place_and_a_hint) {
  static const mistake mistakes[] = {
      {"u + 300", "column 3", "300 does not fit uint8"},
      {"f * 1e300", "column 3", "float32"},
      {"int64(u) + uint64(u)", "column 10", "cast"},
      {"(u > 1) - (u > 2)", "column 9", "bool"},
      {"f > 0 & f", "column 7", "brackets"},
      {"u ** -1", "column 3", "negative power"},
      {"2 ** 63", "column 3", "int64"},
      {"u + f", "column 3", "(2,) and (3,)"},
      {"index(0)", "column 1", "shape="},
      {"sum(f, axis=(0, -1))", "column 1", "twice"},
      {"sum(f, axis=u)", "column 1", "numbers alone"},
      {"for k in range(u) { f += 1 }; f", "column 1", "numbers alone"},
      {"for k in range(2) { for j in range(k) { f += 1 } }; f", "column 21", "turn"},
      {"for k in range(1, 5, 0) { f += 1 }; f", "column 1", "step"},
      {"s = u; for k in range(2) { s = f + sum(s) }; s", "column 8", "shape of \"s\""},
      {"for k in range(0) { y = f }; y", "column 30", "no turns"},
      {"partial_sum(f) + 1", "column 16", "only be a result"},
  };
  const davit_tensor u = VECTOR(cpu_device(), UINT8, uint8_t, 1, 2);
  const davit_tensor f = VECTOR(cpu_device(), FLOAT32, float, 1, 2, 3);
  const davit_formula_call *call = CALL(WITH(HANDLE_AS("u", u), HANDLE_AS("f", f)));
  for (const mistake *one = mistakes; one < mistakes + COUNT_OF(mistakes); ++one)
    assert_error_gives(try_formula(repeated("both = u; both = f\n", one->text, 1, ""), call, NULL),
                       invalid, one->place, one->hint);
}

TEST(arguments_that_do_not_suit_are_named) {
  const davit_tensor x = counting(cpu_device(), SHAPE(2));
  const davit_operand given = HANDLE_AS("x", x);
  assert_error(try_formula("x * sigma", CALL(WITH(given, REAL_AS("simga", 1))), NULL), invalid,
               "did you mean \"sigma\"");
  assert_error_gives(try_formula("total = x; totl", CALL(WITH(given)), NULL), invalid,
                     "column 12: no value was given for \"totl\"", "\"total\"");
  assert_error(try_formula("normal(x)", CALL(WITH(given)), NULL), invalid, "must be a generator");
  assert_error(try_formula("x[0]", CALL(WITH(REAL_AS("x", 1))), NULL), invalid, "must be a tensor");
  assert_error(try_formula("x[0, 0]", CALL(WITH(given)), NULL), invalid, "takes 1 coordinate");
  assert_error(try_formula("sum(x, axis=1)", CALL(WITH(given)), NULL), DAVIT_ERROR_OUT_OF_RANGE,
               "axis is 1");
  assert_error(try_formula("x", CALL(WITH(given), OF_SHAPE(3)), NULL), invalid, "(3,)");
  const davit_tensor empty = empty_of(cpu_device(), DAVIT_INT32, SHAPE(0));
  assert_error(try_formula("max(x)", CALL(WITH(HANDLE_AS("x", empty))), NULL), invalid,
               "at least one");
  const davit_tensor pairs = empty_of(cpu_device(), DAVIT_COMPLEX64, SHAPE(2));
  assert_error(try_formula("x", CALL(WITH(HANDLE_AS("x", pairs))), NULL), DAVIT_ERROR_UNSUPPORTED,
               "complex64");
  assert_error(try_formula("x", CALL(WITH(given), INTO(pairs)), NULL), DAVIT_ERROR_UNSUPPORTED,
               "complex64");
}

static char *sum_of_names(int count) {
  char *text = scratch(16 * (int64_t)count);
  for (int i = 0, length = 0; i < count; ++i)
    length += snprintf(text + length, 16, "%sx%d", i > 0 ? " + " : "", i);
  return text;
}

TEST(each_limit_is_met_and_then_refused) {
  const davit_code limit = DAVIT_ERROR_LIMIT;
  const davit_formula_call *call = CALL(.place = cpu_device());
  assert_values(result_of(repeated("0", " + 1", 65535, "   "), call), int64_t, 65535);
  assert_error(try_formula(repeated("0", " + 1", 65536, ""), call, NULL), limit, "262144");
  assert_values(result_of(repeated(repeated("", "-(", 256, "1"), ")", 256, ""), call), int64_t, 1);
  assert_error(try_formula(repeated("", "(", 257, ""), call, NULL), limit, "256");
  const char *const loop = "for k in range(2) { ";
  assert_values(result_of(repeated(repeated("s = 0;", loop, 8, "s += 1"), "}", 8, "s"), call),
                int64_t, 256);
  assert_error(
      try_formula(repeated(repeated("s = 0;", loop, 9, "s += 1"), "}", 9, "s"), call, NULL), limit,
      "8 deep");
  assert_error(try_formula("s = 0; for i in range(65536) { for j in range(32768) { s += 1 } }; s",
                           call, NULL),
               limit, "2147483647");
  assert_error(try_formula(repeated("1", ", 1", 256, ""), call, NULL), limit, "256 results");
  formula_of(sum_of_names(1024));
  assert_error(try_formula(sum_of_names(1025), call, NULL), limit, "1024 arguments");

  enum { TENSORS = 64 };
  davit_operand operands[TENSORS];
  for (int i = 0; i < TENSORS; ++i)
    operands[i] = (davit_operand)HANDLE_AS(NULL, counting(cpu_device(), SHAPE(2)));
  assert_values(result_of(sum_of_names(63), CALL(.operands = operands, .operand_count = 63)),
                int32_t, 0, 63);
  assert_error(try_formula(sum_of_names(64), CALL(.operands = operands, .operand_count = 64), NULL),
               limit, "64 tensors");
}
