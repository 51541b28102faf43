#include "samples.h"

davit_tensor indices_of(davit_place place, davit_dtype dtype, int32_t base, const int64_t *numbers,
                        int32_t count) {
  int64_t *wide = scratch(count * (int64_t)sizeof *wide);
  int32_t *narrow = scratch(count * (int64_t)sizeof *narrow);
  for (int32_t i = 0; i < count; ++i) {
    wide[i] = numbers[i] + base;
    narrow[i] = (int32_t)wide[i];
  }
  return new_vector(place, dtype, count, dtype == DAVIT_INT32 ? (void *)narrow : (void *)wide);
}

davit_sparse described(davit_sparse_format format, int32_t base, int64_t row_count,
                       int64_t column_count, davit_tensor values, davit_tensor rows,
                       davit_tensor columns) {
  return (davit_sparse){sizeof(davit_sparse), format, base, row_count,
                        column_count,         values, rows, columns};
}

davit_sparse sample(davit_place place, davit_sparse_format format, davit_dtype index_dtype,
                    int32_t base) {
#define INDICES(...) indices_of(place, index_dtype, base, SHAPE(__VA_ARGS__))
  const double by_row[] = {1, 2, 3, 4};
  const double by_column[] = {1, 3, 4, 2};
  const davit_tensor values =
      new_vector(place, DAVIT_FLOAT64, 4, format == DAVIT_SPARSE_CSC ? by_column : by_row);
  switch (format) {
  case DAVIT_SPARSE_CSR:
    return described(format, base, 3, 4, values, INDICES(0, 2, 2, 4), INDICES(0, 3, 0, 2));
  case DAVIT_SPARSE_CSC:
    return described(format, base, 3, 4, values, INDICES(0, 2, 2, 0), INDICES(0, 2, 2, 3, 4));
  case DAVIT_SPARSE_COO:
    return described(format, base, 3, 4, values, INDICES(0, 0, 2, 2), INDICES(0, 3, 0, 2));
  default: return described(format, base, 6, 1, values, INDICES(0, 2, 3, 5), 0);
  }
#undef INDICES
}

davit_sparse sample_number(davit_place place, int number) {
  return sample(place, DAVIT_SPARSE_CSR + number / 4, number % 4 < 2 ? DAVIT_INT32 : DAVIT_INT64,
                number % 2);
}

davit_sparse_info sparse_info_of(const davit_sparse *sparse) {
  davit_sparse_info info = {.struct_size = sizeof info};
  assert_ok(davit_sparse_get_info(sparse, &info));
  return info;
}
