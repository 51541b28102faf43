#include <davit/version.h>

int32_t davit_version_number() {
  return DAVIT_VERSION_MAJOR * 1000000 + DAVIT_VERSION_MINOR * 1000 + DAVIT_VERSION_PATCH;
}

const char *davit_version_text() { return DAVIT_VERSION_TEXT; }
