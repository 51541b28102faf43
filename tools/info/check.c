/* The self-test: transfers, the random kernels and a conversion, against known answers and the CPU.
 */
#include "survey.h"

#include <stdio.h>
#include <string.h>

/* Odd, so that the kernels' tails run too. */
enum { COUNT = 100003 };

typedef struct trial {
  char *problem;
  davit_stream stream;
  davit_tensor words;
  davit_tensor floats;
  davit_tensor doubles;
  davit_rng rng;
} trial;

typedef struct results {
  uint32_t words[COUNT];
  uint64_t normals[COUNT];
} results;

static bool ran(trial *test, davit_error *error) {
  if (!error) return true;
  snprintf(test->problem, MAX_PROBLEM, "%s", davit_error_message(error));
  davit_error_free(error);
  return false;
}

static bool same(trial *test, const void *found, const void *expected, size_t bytes,
                 const char *problem) {
  if (memcmp(found, expected, bytes) == 0) return true;
  snprintf(test->problem, MAX_PROBLEM, "%s", problem);
  return false;
}

static bool prepare(trial *test, davit_device device) {
  const int64_t count = COUNT;
  return ran(test, davit_stream_create(device, 0, &test->stream)) &&
         ran(test, davit_rng_create(device, 0, 0, &test->rng)) &&
         ran(test, davit_tensor_create(device, DAVIT_MEMORY_DEFAULT, DAVIT_UINT32, &count, 1, 0,
                                       &test->words)) &&
         ran(test, davit_tensor_reinterpret(test->words, DAVIT_FLOAT32, &test->floats));
}

static bool check_transfers(trial *test, results *found) {
  static uint32_t sent[COUNT];
  for (uint32_t i = 0; i < COUNT; ++i) sent[i] = i * UINT32_C(2654435761);
  return ran(test, davit_tensor_write(test->words, sent, sizeof sent, test->stream)) &&
         ran(test, davit_tensor_read(test->words, found->words, sizeof sent, 0)) &&
         same(test, found->words, sent, sizeof sent, "data came back changed");
}

static bool check_bits(trial *test, results *found) {
  /* Philox4x32-10 of a zero counter under a zero key, from Random123's known answers. */
  static const uint32_t known[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  return ran(test, davit_rng_bits(test->rng, test->words, NULL, test->stream)) &&
         ran(test, davit_tensor_read(test->words, found->words, sizeof found->words, 0)) &&
         same(test, found->words, known, sizeof known, "random bits differ from the known answer");
}

static bool draw_normals(trial *test, results *found) {
  return ran(test, davit_rng_normal(test->rng, test->floats, 0, 1, NULL, test->stream)) &&
         ran(test, davit_tensor_to(test->floats, 0, DAVIT_MEMORY_DEFAULT, DAVIT_FLOAT64, 0, 0,
                                   &test->doubles)) &&
         ran(test, davit_tensor_read(test->doubles, found->normals, sizeof found->normals, 0));
}

/* `reference` is NULL for the CPU, which has no other device to agree with. */
static bool check_device(surveyed_device *device, results *found, const results *reference) {
  trial test = {.problem = device->check_problem};
  bool ok = prepare(&test, device->handle) && check_transfers(&test, found) &&
            check_bits(&test, found) && draw_normals(&test, found);
  if (ok && reference)
    ok = same(&test, found->words, reference->words, sizeof found->words,
              "random bits differ from the CPU's") &&
         same(&test, found->normals, reference->normals, sizeof found->normals,
              "normal values differ from the CPU's");
  const davit_handle made[] = {test.stream, test.words, test.floats, test.doubles, test.rng};
  for (size_t i = 0; i < sizeof made / sizeof *made; ++i) davit_error_free(davit_release(made[i]));
  /* On a machine of many GPUs, keeps one context open at a time. */
  davit_error_free(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  return ok;
}

bool survey_check(survey *found) {
  static results on_cpu;
  static results on_gpu;
  found->was_checked = true;
  const bool cpu_passed = check_device(&found->devices[0], &on_cpu, NULL);
  bool all_passed = cpu_passed;
  for (int64_t i = 1; i < found->device_count; ++i)
    all_passed &= check_device(&found->devices[i], &on_gpu, cpu_passed ? &on_cpu : NULL);
  return all_passed;
}
