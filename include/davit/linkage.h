/* How the public functions are exported. */
#ifndef DAVIT_LINKAGE_H
#define DAVIT_LINKAGE_H

#include <stdint.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define DAVIT_API __attribute__((visibility("default")))
#else
#define DAVIT_API
#endif

#endif
