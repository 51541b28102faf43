/* Draws normal numbers on the best device and reads them back. Every machine prints one digest.
 *
 *   cc quick_start.c $(pkg-config --cflags --libs davit)
 */
#include <davit/davit.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(davit_error *error) {
  if (!error) return;
  fprintf(stderr, "error: %s\n", davit_error_message(error));
  davit_error_free(error);
  exit(EXIT_FAILURE);
}

int main(void) {
  davit_device device;
  davit_device_info info = {.struct_size = sizeof info};
  check(davit_device_get_default(&device, NULL));
  check(davit_device_get_info(device, &info));
  printf("device: %s (%s)\n", info.id, info.name);

  /* A stream of 0 is the default one. */
  const int64_t shape[] = {8192, 8192};
  davit_rng rng;
  davit_tensor noise;
  check(davit_rng_create(device, 42, 0, &rng));
  check(davit_tensor_create(device, DAVIT_MEMORY_DEFAULT, DAVIT_FLOAT32, shape, 2, 0, &noise));
  check(davit_rng_normal(rng, noise, 0.0, 1.0, NULL, 0));

  const int64_t count = shape[0] * shape[1];
  uint32_t *words = malloc(count * sizeof *words);
  if (!words) {
    perror("malloc");
    return EXIT_FAILURE;
  }
  check(davit_tensor_read(noise, words, count * sizeof *words, 0));

  /* Word i counts 2i + 1 times, modulo 2^64. */
  uint64_t digest = 0;
  for (int64_t i = 0; i < count; ++i) digest += (uint64_t)(2 * i + 1) * words[i];
  printf("digest: %016" PRIx64 "\n", digest);

  free(words);
  check(davit_release(noise));
  check(davit_release(rng));
  return EXIT_SUCCESS;
}
