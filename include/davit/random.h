/* Random numbers. A value depends only on (seed, sequence, position), never on the device, the
 * layout, the thread count or how a draw is split into calls. docs/random.md specifies the stream.
 *
 * Every draw fills a writable tensor of any layout, in logical row-major order, in the tensor's own
 * context, and advances the generator. A refused draw leaves the position as it was.
 */
#ifndef DAVIT_RANDOM_H
#define DAVIT_RANDOM_H

#include <davit/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

enum davit_rng_sizes { DAVIT_RNG_SAVED_BYTES = 40 };

/** All that decides a generator's values. */
typedef struct davit_rng_state {
  uint64_t struct_size;
  uint64_t seed;
  uint64_t sequence;
  /** Counts 32-bit words. */
  uint64_t position;
} davit_rng_state;

/** Places a tensor as a block of a larger logical one. The block gets the values that it would hold
 * in a draw of the whole, and the generator advances by the whole.
 */
typedef struct davit_shard {
  uint64_t struct_size;
  /** [count=rank] The whole tensor's shape. */
  const int64_t *shape;
  /** [count=rank] Where in it the block starts. */
  const int64_t *origin;
  int32_t rank;
} davit_shard;

/** Creates a generator at position 0.
 *
 * Ownership: the caller releases it. Ordering: none. Errors: those of davit_context_of.
 * @param place [nullable] Its home: the context that it stands for as a place.
 * @param rng [out]
 */
DAVIT_API davit_error *davit_rng_create(davit_place place, uint64_t seed, uint64_t sequence,
                                        davit_rng *rng);

/** Creates a generator whose seed and sequence come from the system's entropy.
 *
 * Ownership, ordering and errors: as davit_rng_create.
 * @param place [nullable]
 * @param rng [out]
 */
DAVIT_API davit_error *davit_rng_create_from_entropy(davit_place place, davit_rng *rng);

/** The default generator of a place's device, which all callers share. Until it is reseeded it runs
 * on the system's entropy, drawn anew in a forked child.
 *
 * Ownership: the caller releases the handle; the generator stays. Ordering: none.
 * Errors: as davit_device_of.
 * @param place [nullable]
 * @param rng [out]
 */
DAVIT_API davit_error *davit_rng_get_default(davit_place place, davit_rng *rng);

/** Makes an independent generator with the same state, in the same home or another.
 *
 * Ownership: the caller releases the clone. Ordering: none. Errors: those of davit_context_of.
 * @param place [nullable] 0 keeps the home.
 * @param clone [out]
 */
DAVIT_API davit_error *davit_rng_clone(davit_rng rng, davit_place place, davit_rng *clone);

/** Derives child `index`, with the same home, from the seed and sequence alone.
 *
 * Ownership: the caller releases the child. Ordering: the parent does not advance.
 * Errors: no others.
 * @param child [out]
 */
DAVIT_API davit_error *davit_rng_derive(davit_rng rng, uint64_t index, davit_rng *child);

/** Sets the seed and returns to position 0. The sequence stays, but a default generator takes the
 * one reserved for its device, so that two devices given one seed never repeat each other.
 *
 * Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
 */
DAVIT_API davit_error *davit_rng_reseed(davit_rng rng, uint64_t seed);

/** Reads the state.
 *
 * Ownership: none passes. Ordering: counts every draw that has returned. Errors: no others.
 * @param state [out]
 */
DAVIT_API davit_error *davit_rng_get_state(davit_rng rng, davit_rng_state *state);

/** Sets the state, in constant time.
 *
 * Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
 */
DAVIT_API davit_error *davit_rng_set_state(davit_rng rng, const davit_rng_state *state);

/** Skips words, in constant time and as one step even if threads share the generator.
 *
 * Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if the position would wrap.
 * @param before [out, nullable] The state before the skip.
 */
DAVIT_API davit_error *davit_rng_skip(davit_rng rng, uint64_t words, davit_rng_state *before);

/** Takes back the last `words` that were skipped, for a caller that set aside more than it used. It
 * does nothing unless the generator's state is still `end`, so no other thread's range is repeated.
 *
 * Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if `words` is more than the
 * position.
 */
DAVIT_API davit_error *davit_rng_take_back(davit_rng rng, const davit_rng_state *end,
                                           uint64_t words);

/** Sets aside what a draw of `count` elements of `dtype` would use, for code that Davit does not
 * launch. davit::Random{start.seed, start.sequence, start.position} then gives that draw's values.
 *
 * Ownership: none passes. Ordering: threads that share a generator get disjoint ranges of it.
 * Errors: INVALID_ARGUMENT for a negative count; UNSUPPORTED for a dtype that no draw has;
 * OUT_OF_RANGE if the position would wrap.
 * @param start [out] The state at the range's first element.
 */
DAVIT_API davit_error *davit_rng_reserve(davit_rng rng, davit_dtype dtype, int64_t count,
                                         davit_rng_state *start);

/** Saves the state as bytes that every later release, on any machine, can load.
 *
 * Ownership: none passes. Ordering: as davit_rng_get_state.
 * Errors: INVALID_ARGUMENT if capacity is neither 0 nor enough.
 * @param bytes [out, nullable, count=capacity]
 * @param length [out] DAVIT_RNG_SAVED_BYTES in this release.
 */
DAVIT_API davit_error *davit_rng_save(davit_rng rng, uint8_t *bytes, int64_t capacity,
                                      int64_t *length);

/** Creates a generator from saved bytes.
 *
 * Ownership: the caller releases it. Ordering: none.
 * Errors: INVALID_ARGUMENT if they are cut short, damaged or something else; UNSUPPORTED if a later
 * release wrote them.
 * @param place [nullable]
 * @param bytes [count=length]
 * @param rng [out]
 */
DAVIT_API davit_error *davit_rng_load(davit_place place, const uint8_t *bytes, int64_t length,
                                      davit_rng *rng);

/** Fills a tensor of any integer type with raw bits. An element narrower than a word takes the top
 * bits of its word.
 *
 * Ownership: none passes.
 * Ordering: on `stream`, after Davit's earlier work on the tensor. Threads that share a generator
 * get disjoint ranges of it.
 * Errors: UNSUPPORTED for the dtype; READ_ONLY; INVALID_ARGUMENT if the tensor overlaps itself;
 * OUT_OF_RANGE if the position would wrap or the block leaves its whole; CONTEXT_MISMATCH.
 * @param shard [nullable]
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_rng_bits(davit_rng rng, davit_tensor tensor, const davit_shard *shard,
                                      davit_stream stream);

/** Fills an f16, bf16, f32 or f64 tensor with values uniform in [low, high). Each is below `high`
 * both as it was given and as the tensor's type rounds it.
 *
 * Ownership and ordering: as davit_rng_bits.
 * Errors: those, and INVALID_ARGUMENT if the range is empty, reversed or not finite in that type.
 * @param shard [nullable]
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_rng_uniform(davit_rng rng, davit_tensor tensor, double low,
                                         double high, const davit_shard *shard,
                                         davit_stream stream);

/** Fills an f16, bf16, f32 or f64 tensor with normal values.
 *
 * Ownership and ordering: as davit_rng_bits.
 * Errors: those, and INVALID_ARGUMENT if a parameter is not finite or the deviation is negative.
 * @param shard [nullable]
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_rng_normal(davit_rng rng, davit_tensor tensor, double mean,
                                        double deviation, const davit_shard *shard,
                                        davit_stream stream);

/** Fills an integer tensor with exactly unbiased values in [low, high], both ends included. For
 * uint64 the bounds' bits are read as unsigned.
 *
 * Ownership and ordering: as davit_rng_bits.
 * Errors: those, and INVALID_ARGUMENT if the bounds are reversed or outside the type.
 * @param shard [nullable]
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_rng_integers(davit_rng rng, davit_tensor tensor, int64_t low,
                                          int64_t high, const davit_shard *shard,
                                          davit_stream stream);

/** Fills a bool, integer, f16, bf16, f32 or f64 tensor with 1 at the given probability, else 0.
 *
 * Ownership and ordering: as davit_rng_bits.
 * Errors: those, and INVALID_ARGUMENT if the probability is outside [0, 1].
 * @param shard [nullable]
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_rng_bernoulli(davit_rng rng, davit_tensor tensor, double probability,
                                           const davit_shard *shard, davit_stream stream);

#ifdef __cplusplus
}
#endif

#endif
