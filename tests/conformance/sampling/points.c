/* Sobol points. The Python tests compare all their dimensions with SciPy's. */
#include "support.h"

static davit_tensor points_from(davit_rng rng, int64_t start, davit_dtype dtype,
                                const int64_t *shape, int32_t rank) {
  return drawn_as(rng, "sobol", GIVEN(INTEGER_AS("start", start)), dtype, shape, rank);
}

TEST_EACH_DEVICE(plain_points_start_as_published) {
  assert_values(drawn_as(rng_at(on->device, 0), "sobol", GIVEN(INTEGER_AS("scramble", 0)),
                         DAVIT_FLOAT32, SHAPE(5, 3)),
                float, 0, 0, 0, 0.5F, 0.5F, 0.5F, 0.75F, 0.25F, 0.25F, 0.25F, 0.75F, 0.75F, 0.375F,
                0.375F, 0.625F);
}

/* In the first two dimensions, every box of area 1 / 256 between binary fractions has one point. */
TEST_EACH_DEVICE(scrambled_points_keep_their_balance) {
  const double *points = read_tensor(
      points_from(rng_at(on->device, 9), (INT64_C(1) << 32) - 256, DAVIT_FLOAT64, SHAPE(256, 2)));
  for (int across = 1; across <= 256; across *= 2) {
    const int down = 256 / across;
    int counts[256] = {0};
    for (int64_t i = 0; i < 256; ++i)
      assert_int_equal(
          ++counts[((int)(points[2 * i] * across) * down) + (int)(points[(2 * i) + 1] * down)], 1);
  }
}

TEST_EACH_DEVICE(ranges_and_types_share_one_sequence) {
  const double *whole =
      read_tensor(points_from(rng_at(on->device, 9), 0, DAVIT_FLOAT64, SHAPE(700, 3)));
  const int64_t ranges[][2] = {{0, 1}, {1, 2}, {63, 7}, {255, 66}, {187, 513}};
  for (int i = 0; i < COUNT_OF(ranges); ++i) {
    const int64_t start = ranges[i][0];
    const int64_t count = ranges[i][1];
    assert_tensor_bytes(points_from(rng_at(on->device, 9), start, DAVIT_FLOAT64, SHAPE(count, 3)),
                        whole + (3 * start));
  }
  const float *narrow =
      read_tensor(points_from(rng_at(on->device, 9), 0, DAVIT_FLOAT32, SHAPE(700, 3)));
  for (int i = 0; i < 2100; ++i)
    assert_true(narrow[i] == (floor(whole[i] * 0x1p23) + 0.5) * 0x1p-23);
}

/* Under Owen's scrambling, n points in one dimension are one uniform in each of n strata. So the
 * mean of n has the variance 1 / (12 n^3), where a mere shift would give n times as much.
 */
TEST(replicates_have_the_variance_of_nested_scrambling) {
  enum { POINTS = 64, DIMENSIONS = 1000, DRAWS = 20 };
  const davit_rng rng = rng_at(cpu_device(), 0);
  double squares = 0;
  for (int turn = 0; turn < DRAWS; ++turn) {
    const double *points =
        read_tensor(points_from(rng, 0, DAVIT_FLOAT64, SHAPE(POINTS, DIMENSIONS)));
    for (int d = 0; d < DIMENSIONS; ++d) {
      double error = -0.5;
      for (int i = 0; i < POINTS; ++i) error += points[(i * DIMENSIONS) + d] / POINTS;
      squares += error * error;
    }
  }
  assert_true(fabs((squares / (DIMENSIONS * DRAWS) * 12 * pow(POINTS, 3)) - 1) < 0.05);
}

TEST_EACH_DEVICE(bad_points_are_refused) {
  const davit_rng rng = rng_at(on->device, 5);
  const davit_tensor four = empty_of(rng, DAVIT_FLOAT32, SHAPE(4, 1));
  assert_refused(rng, LIMIT, "2^32", four, "sobol",
                 GIVEN(INTEGER_AS("start", (INT64_C(1) << 32) - 3)));
  assert_refused(rng, INVALID_ARGUMENT, "start must be", four, "sobol",
                 GIVEN(INTEGER_AS("start", -1)));
  assert_refused(rng, INVALID_ARGUMENT, "scramble must be", four, "sobol",
                 GIVEN(INTEGER_AS("scramble", 2)));
  assert_refused(rng, INVALID_ARGUMENT, "(points, dimensions)", reshaped(four, SHAPE(4)), "sobol",
                 NULL, 0);
  assert_refused(rng, LIMIT, "at most 4096", empty_of(rng, DAVIT_FLOAT32, SHAPE(1, 4097)), "sobol",
                 NULL, 0);
  assert_refused(rng, UNSUPPORTED, "float16", empty_of(rng, DAVIT_FLOAT16, SHAPE(4, 1)), "sobol",
                 NULL, 0);
  assert_refused(rng, READ_ONLY, "", read_only(four), "sobol", NULL, 0);
}
