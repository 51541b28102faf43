/* A library that gives a version of Davit's, and has none of its other functions. */
#include <davit/version.h>

enum { OLDER = -1, SAME = 0, NEWER = 1 };

int32_t davit_version_number(void) {
  return (DAVIT_VERSION_MAJOR + VERSION) * 1000000 + DAVIT_VERSION_MINOR * 1000;
}
