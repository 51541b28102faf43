/* Assertions on Davit's errors and tensors, reported at the caller's line. */
#include "internal.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define FAIL_AT(file, line, ...)     \
  do {                               \
    cmocka_print_error(__VA_ARGS__); \
    _fail(file, line);               \
  } while (0)

static bool contains(const char *text, const char *fragment) {
  for (; strncasecmp(text, fragment, strlen(fragment)) != 0; ++text)
    if (!*text) return false;
  return true;
}

void harness_assert_ok(davit_error *error, const char *call, const char *file, int line) {
  if (!error) return;
  cmocka_print_error("%s gave %s: %s\n", call, davit_code_name(davit_error_code(error)),
                     davit_error_message(error));
  davit_error_free(error);
  _fail(file, line);
}

void harness_assert_error(davit_error *error, davit_code code, const char *fragment,
                          const char *call, const char *file, int line) {
  const davit_code found = davit_error_code(error);
  char message[1024];
  snprintf(message, sizeof message, "%s", davit_error_message(error));
  davit_error_free(error);
  if (found != code || !message[0] || !contains(message, fragment))
    FAIL_AT(file, line, "%s gave %s \"%s\", not %s with \"%s\"\n", call, davit_code_name(found),
            message, davit_code_name(code), fragment);
}

void harness_assert_contains(const char *text, const char *fragment, const char *file, int line) {
  if (!contains(text, fragment)) FAIL_AT(file, line, "\"%s\" lacks \"%s\"\n", text, fragment);
}

void harness_assert_tensor_bytes(davit_tensor tensor, const void *expected, const char *file,
                                 int line) {
  const int64_t bytes = info_of(tensor).byte_count;
  const unsigned char *wanted = expected;
  const unsigned char *found = read_tensor(tensor);
  if (bytes == 0 || memcmp(found, wanted, (size_t)bytes) == 0) return;
  int64_t at = 0;
  while (found[at] == wanted[at]) ++at;
  FAIL_AT(file, line, "byte %lld of %lld is 0x%02x, not 0x%02x\n", (long long)at, (long long)bytes,
          found[at], wanted[at]);
}
