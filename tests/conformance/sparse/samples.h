/* Small sparse arrays. Every component is released after the test. */
#ifndef DAVIT_TESTS_SPARSE_SAMPLES_H
#define DAVIT_TESTS_SPARSE_SAMPLES_H

#include "../copy/shorthands.h"

/* Every format, in both index types and from both bases. */
enum { SAMPLE_COUNT = 16 };
davit_sparse sample_number(davit_place place, int number);

/* Four f64 entries, sorted, with an empty row and column. As a vector, of length 6, the entries are
 * at 0, 2, 3 and 5.
 *
 *   1 . . 2
 *   . . . .
 *   3 . 4 .
 */
davit_sparse sample(davit_place place, davit_sparse_format format, davit_dtype index_dtype,
                    int32_t base);

/* The numbers with `base` added to each. */
davit_tensor indices_of(davit_place place, davit_dtype dtype, int32_t base, const int64_t *numbers,
                        int32_t count);
davit_sparse described(davit_sparse_format format, int32_t base, int64_t row_count,
                       int64_t column_count, davit_tensor values, davit_tensor rows,
                       davit_tensor columns);
davit_sparse_info sparse_info_of(const davit_sparse *sparse);

#endif
