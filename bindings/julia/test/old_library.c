/* Poses as a release from before the one that the package needs. */
#include <stdint.h>

int32_t davit_version_number(void) { return 9004; }
