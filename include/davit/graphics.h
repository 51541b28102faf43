/* OpenGL buffers and textures. Davit itself never calls OpenGL: the driver does, so every call here
 * but davit_graphics_get_info needs the resource's OpenGL context to be current on the thread, and
 * gives UNAVAILABLE if none is. In a CPU context these calls give UNSUPPORTED.
 */
#ifndef DAVIT_GRAPHICS_H
#define DAVIT_GRAPHICS_H

#include <davit/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

enum davit_graphics_flags {
  /** The buffer's tensors are read-only. */
  DAVIT_GRAPHICS_READ_ONLY = 1,
  /** Each mapping starts with values that are not set, and writes all of them. */
  DAVIT_GRAPHICS_DISCARD = 2
};

typedef struct davit_graphics_info {
  uint64_t struct_size;
  /** A texture's size, in texels, and the channels of each. All 0 for a buffer. */
  int64_t height;
  int64_t width;
  int64_t channels;
  /** The type of a texture's channels, or DAVIT_DTYPE_SAME for a buffer. */
  davit_dtype dtype;
  int32_t is_mapped;
} davit_graphics_info;

/** The primary context of the GPU that drives this thread's current OpenGL context.
 *
 * Ownership: the caller releases the handle. Ordering: makes nothing current.
 * Errors: UNAVAILABLE with no GPU, with no current OpenGL context, or with one that none of the
 * GPUs drives.
 * @param context [out]
 */
DAVIT_API davit_error *davit_gl_get_context(davit_context *context);

/** Registers an OpenGL buffer that already has its storage, from glBufferData for instance.
 *
 * Ownership: the caller unregisters the resource before deleting the buffer. One that is only
 * released, which any thread may do, stays registered (and mapped) until its tensors have gone and
 * a thread with an OpenGL context next registers, synchronizes or trims in its context.
 * Ordering: may wait for OpenGL and for the GPU.
 * Errors: INVALID_ARGUMENT if there is no such buffer, or for both flags at once; OUT_OF_MEMORY,
 * which is all that the driver says, if it has no storage.
 * @param place [nullable] 0 is the context of davit_gl_get_context, even inside a push.
 * @param buffer Its name, from glGenBuffers.
 * @param flags davit_graphics_flags.
 * @param resource [out]
 */
DAVIT_API davit_error *davit_gl_register_buffer(davit_place place, uint32_t buffer, uint32_t flags,
                                                davit_graphics *resource);

/** Registers level 0 of a 2-D OpenGL texture whose colour channels have 8, 16 or 32 bits. Three
 * channels are stored as four, and so are copied as four.
 *
 * Ownership and ordering: as davit_gl_register_buffer.
 * Errors: INVALID_ARGUMENT for another target or format, or if there is no such texture; CAPTURING.
 * @param place [nullable] 0 is the context of davit_gl_get_context, even inside a push.
 * @param texture Its name, from glGenTextures.
 * @param target GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE or GL_RENDERBUFFER. 0 is GL_TEXTURE_2D.
 * @param resource [out]
 */
DAVIT_API davit_error *davit_gl_register_texture(davit_place place, uint32_t texture,
                                                 uint32_t target, davit_graphics *resource);

/** Describes a resource.
 *
 * Ownership: none passes. Ordering: none. Errors: no others.
 * @param info [out]
 */
DAVIT_API davit_error *davit_graphics_get_info(davit_graphics resource, davit_graphics_info *info);

/** Takes a buffer from OpenGL, as a tensor of one axis with as many whole elements as fit. OpenGL
 * must leave the buffer alone until it is unmapped.
 *
 * Ownership: the tensor and its views go stale at the unmap, and then need no release.
 * Ordering: work on the tensor, on any stream, follows the OpenGL commands issued so far.
 * Errors: INVALID_ARGUMENT if it is mapped already, or is a texture; UNSUPPORTED for a dtype
 * narrower than a byte; CONTEXT_MISMATCH; CAPTURING.
 * @param stream [nullable]
 * @param tensor [out]
 */
DAVIT_API davit_error *davit_graphics_map(davit_graphics resource, davit_dtype dtype,
                                          davit_stream stream, davit_tensor *tensor);

/** Gives a buffer back to OpenGL.
 *
 * Ownership: makes the handles of its tensor and of all views of that stale.
 * Ordering: later OpenGL commands follow Davit's work on those tensors, on any stream, and all that
 * `stream` now holds. After an export whose work Davit cannot see, they follow all work in the
 * context, and a graph capture under way in it is ruined.
 * Errors: INVALID_ARGUMENT if it is not mapped, or while an export or a borrow still uses the
 * memory, and then it stays mapped; the same, but with its tensors already stale, while a call on
 * another thread uses one of them; CONTEXT_MISMATCH; CAPTURING.
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_graphics_unmap(davit_graphics resource, davit_stream stream);

/** Copies a tensor of any layout and device into a texture. Its dtype is the texture's, and its
 * shape (height, width, channels), or (height, width) for one channel. Row 0 is OpenGL's row 0.
 *
 * Ownership: none passes.
 * Ordering: on `stream`, which is of the resource's context, after Davit's earlier work on the
 * tensor, and between the OpenGL commands issued before and after the call.
 * Errors: INVALID_ARGUMENT for a buffer, or another shape or dtype; CONTEXT_MISMATCH; CAPTURING.
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_graphics_write_texture(davit_graphics resource, davit_tensor source,
                                                    davit_stream stream);

/** Copies a texture into a tensor of any layout and device.
 *
 * Ownership: none passes. Ordering: as davit_graphics_write_texture; waits if the tensor is in host
 * memory. Errors: those, and READ_ONLY.
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_graphics_read_texture(davit_graphics resource,
                                                   davit_tensor destination, davit_stream stream);

/** Unregisters a resource now, first unmapping it on the default stream if it is mapped.
 *
 * Ownership: takes the handle. If the call fails, the resource counts as released.
 * Ordering: may wait for the resource's work. Errors: those of davit_graphics_unmap.
 * @param resource [consumes]
 */
DAVIT_API davit_error *davit_graphics_unregister(davit_graphics resource);

#ifdef __cplusplus
}
#endif

#endif
