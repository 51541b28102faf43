/* What the examples of formulas share. */
#ifndef DAVIT_EXAMPLES_SUPPORT_H
#define DAVIT_EXAMPLES_SUPPORT_H

#include <davit/davit.h>

#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline void check(davit_error *error) {
  if (!error) return;
  fprintf(stderr, "error: %s\n", davit_error_message(error));
  davit_error_free(error);
  exit(EXIT_FAILURE);
}

/* A tensor or a generator. */
static inline davit_operand handle(const char *name, davit_handle value) {
  return (davit_operand){sizeof(davit_operand), name, DAVIT_OPERAND_HANDLE, .handle = value};
}

static inline davit_operand integer(const char *name, int64_t value) {
  return (davit_operand){sizeof(davit_operand), name, DAVIT_OPERAND_INTEGER, .integer = value};
}

static inline davit_operand real(const char *name, double value) {
  return (davit_operand){sizeof(davit_operand), name, DAVIT_OPERAND_REAL, .real = value};
}

/* On the default device. */
static inline davit_tensor empty(davit_dtype dtype, const int64_t *shape, int32_t rank) {
  davit_tensor tensor;
  check(davit_tensor_create(0, DAVIT_MEMORY_DEFAULT, dtype, shape, rank, 0, &tensor));
  return tensor;
}

static inline void release(const davit_handle *handles, int count) {
  for (int i = 0; i < count; ++i) check(davit_release(handles[i]));
}

/* The best GPU, else the CPU: where all work goes that names no place. */
static inline void print_device(void) {
  davit_device device;
  davit_device_info info = {.struct_size = sizeof info};
  check(davit_device_get_default(&device, NULL));
  check(davit_device_get_info(device, &info));
  printf("device: %s (%s)\n", info.id, info.name);
}

/* A checksum of a tensor's bytes: 32-bit word i counts 2i + 1 times, modulo 2^64. */
static inline uint64_t digest(davit_tensor tensor) {
  davit_tensor_info info = {.struct_size = sizeof info};
  check(davit_tensor_get_info(tensor, &info));
  uint32_t *words = malloc(info.byte_count);
  if (!words) {
    perror("malloc");
    exit(EXIT_FAILURE);
  }
  check(davit_tensor_read(tensor, words, info.byte_count, 0));

  uint64_t sum = 0;
  for (int64_t i = 0; i < info.byte_count / 4; ++i) sum += (uint64_t)((2 * i) + 1) * words[i];
  free(words);
  return sum;
}

#endif
