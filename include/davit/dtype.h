/* Element types. */
#ifndef DAVIT_DTYPE_H
#define DAVIT_DTYPE_H

#include <davit/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/** DLPack's type triple, packed as code | bits << 8 | lanes << 16.
 *
 * The named types convert to each other. Any other DLPack type is viewed, moved and exchanged; one
 * narrower than a byte only while it is contiguous.
 */
typedef uint32_t davit_dtype;
enum davit_dtype_values {
  /** Where a call allows it: keep the source's type. */
  DAVIT_DTYPE_SAME = 0,
  DAVIT_BOOL = 0x10806,
  DAVIT_INT8 = 0x10800,
  DAVIT_INT16 = 0x11000,
  DAVIT_INT32 = 0x12000,
  DAVIT_INT64 = 0x14000,
  DAVIT_UINT8 = 0x10801,
  DAVIT_UINT16 = 0x11001,
  DAVIT_UINT32 = 0x12001,
  DAVIT_UINT64 = 0x14001,
  DAVIT_FLOAT16 = 0x11002,
  DAVIT_BFLOAT16 = 0x11004,
  DAVIT_FLOAT32 = 0x12002,
  DAVIT_FLOAT64 = 0x14002,
  DAVIT_COMPLEX64 = 0x14005,
  DAVIT_COMPLEX128 = 0x18005
};

/** A type's name: "float32", "float8_e4m3fn", or with lanes "float4_e2m1fnx2".
 *
 * Ownership: the text lives as long as the process. Ordering: none.
 * Errors: UNSUPPORTED if DLPack has no such type.
 * @param name [out]
 */
DAVIT_API davit_error *davit_dtype_get_name(davit_dtype dtype, const char **name);

/** The type with this name, in any case and with any space around it.
 *
 * Ownership: none passes. Ordering: none. Errors: INVALID_ARGUMENT for an unknown name.
 * @param dtype [out]
 */
DAVIT_API davit_error *davit_dtype_parse(const char *name, davit_dtype *dtype);

#ifdef __cplusplus
}
#endif

#endif
