/* Calling a formula in one line. Every result is released after the test. */
#ifndef DAVIT_TESTS_FORMULA_CALLS_H
#define DAVIT_TESTS_FORMULA_CALLS_H

#include "../copy/shorthands.h"
#include "../random/draws.h"

#define OPERAND(key, how, ...) \
  {.struct_size = sizeof(davit_operand), .name = (key), .kind = DAVIT_OPERAND_##how, __VA_ARGS__}
#define HANDLE_AS(name, value) OPERAND(name, HANDLE, .handle = (value))
#define INTEGER_AS(name, value) OPERAND(name, INTEGER, .integer = (value))
#define REAL_AS(name, value) OPERAND(name, REAL, .real = (value))

/* CALL(WITH(HANDLE_AS("x", x)), INTO(y), OF_SHAPE(2, 3), .place = device), with any of those. */
#define CALL(...) \
  (&(const davit_formula_call){.struct_size = sizeof(davit_formula_call), __VA_ARGS__})
#define ARRAY_OF(type, ...) ((const type[]){__VA_ARGS__})
#define WITH(...)                                   \
  .operands = ARRAY_OF(davit_operand, __VA_ARGS__), \
  .operand_count = COUNT_OF(ARRAY_OF(davit_operand, __VA_ARGS__))
#define INTO(...)                             \
  .out = ARRAY_OF(davit_tensor, __VA_ARGS__), \
  .out_count = COUNT_OF(ARRAY_OF(davit_tensor, __VA_ARGS__))
#define OF_SHAPE(...) .shape = I64(__VA_ARGS__), .rank = (int32_t)COUNT_OF(I64(__VA_ARGS__))

#define VECTOR(place, dtype, type, ...)                                   \
  new_vector(place, DAVIT_##dtype, COUNT_OF(ARRAY_OF(type, __VA_ARGS__)), \
             ARRAY_OF(type, __VA_ARGS__))

enum { MOST_RESULTS = 12 };

davit_formula formula_of(const char *text);
/* Creates the formula and runs it. `results` may be NULL. */
davit_error *try_formula(const char *text, const davit_formula_call *call, davit_tensor *results);
/* Each result, in scratch memory, and the first alone. */
const davit_tensor *results_of(const char *text, const davit_formula_call *call);
davit_tensor result_of(const char *text, const davit_formula_call *call);

void assert_same_elements(davit_tensor first, davit_tensor second);
/* `count` copies of the middle, between the other two, in scratch memory. */
char *repeated(const char *start, const char *middle, int count, const char *end);

#endif
