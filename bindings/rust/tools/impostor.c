/* A library that claims the version in IMPOSTOR_VERSION, and has no other function. */
#include <davit/version.h>

#include <stdlib.h>

int32_t davit_version_number(void) {
  const char *claimed = getenv("IMPOSTOR_VERSION"); /* NOLINT(concurrency-mt-unsafe) */
  return claimed ? (int32_t)strtol(claimed, NULL, 10) : 0;
}
