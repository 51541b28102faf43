/* The OpenGL that the tests need: a headless EGL context on a real GPU, and else the stand-in's. */
#ifndef DAVIT_TESTS_OPENGL_H
#define DAVIT_TESTS_OPENGL_H

#include "harness.h"

/* Makes the one context current on this thread, and gives its device. Skips if there is none. */
const test_device *gl_begin(void);
/* Leaves the thread with no context. */
void gl_end(void);

/* `bytes` may be NULL, and a count of 0 gives a buffer with no storage. */
uint32_t gl_buffer(const void *bytes, int64_t count);
void gl_write_buffer(uint32_t buffer, const void *bytes, int64_t count);
/* In scratch memory. */
void *gl_read_buffer(uint32_t buffer, int64_t count);

typedef struct gl_format {
  int width;
  int height;
  int channels;
  /* DAVIT_UINT8 or DAVIT_FLOAT32. */
  davit_dtype dtype;
} gl_format;

int64_t gl_texture_bytes(gl_format format);
uint32_t gl_texture(gl_format format, const void *texels);
/* In scratch memory. */
void *gl_read_texture(uint32_t texture, gl_format format);

/* An RGBA8 renderbuffer that OpenGL has cleared to (255, 0, 51, 255). Skips on the stand-in. */
uint32_t gl_cleared_renderbuffer(int width, int height);

#endif
