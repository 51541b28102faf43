/* Graphs: work that is recorded once and replayed at little cost, on a GPU or the CPU.
 *
 * N replays give the same bits as N runs of the same calls: draws take new numbers each time.
 * Numbers, shapes and addresses are fixed, so pass what changes between replays in a tensor.
 *
 * Work on a stream that another library is capturing joins that library's graph, with no call from
 * this header.
 */
#ifndef DAVIT_GRAPH_H
#define DAVIT_GRAPH_H

#include <davit/handle.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Starts a recording. Until davit_graph_end, this thread's copies, fills, draws, formulas, kernel
 * launches, graph launches, events and stream waits are recorded, on whatever streams of the
 * context they name, and do not run. New tensors are real, but have no values until the first
 * replay: a call that would read or lend one before then fails with CAPTURING.
 *
 * A call that a replay could not repeat fails with CAPTURING: reading or lending a tensor, waiting,
 * a copy that leaves the context's memory, setting a generator, drawing from one that was seeded,
 * derived, cloned or loaded in the recording, and work in another context. A call that fails leaves
 * the recording usable. Other threads work as usual.
 *
 * Ownership: the caller releases the graph. Releasing it before its end discards the recording.
 * Ordering: none. Errors: CAPTURING if this thread is recording already; as davit_context_of.
 * @param place [nullable]
 * @param graph [out]
 */
DAVIT_API davit_error *davit_graph_begin(davit_place place, davit_graph *graph);

/** Ends this thread's recording, and makes the graph ready to launch. If that fails, the recording
 * is discarded.
 *
 * Ownership: the graph keeps the memory, generators, formulas and kernels that it uses, so their
 * handles may be released. Ordering: may compile, and runs none of the work.
 * Errors: INVALID_ARGUMENT unless this thread is recording this graph; OUT_OF_MEMORY.
 */
DAVIT_API davit_error *davit_graph_end(davit_graph graph);

/** Replays a graph once. Its draws start where their generators stand now, and move them on.
 *
 * Ownership: none passes. The graph may be released while its replays run.
 * Ordering: as one call on `stream` that reads and writes the graph's tensors. It waits for the
 * replay only if that has an index or a parameter to check, or a copy that would have blocked.
 * Errors: INVALID_ARGUMENT before the recording's end; CONTEXT_MISMATCH; OUT_OF_RANGE if a
 * generator would wrap; those of a recorded call whose check fails. After those the generators are
 * where they were, and what the graph writes is unspecified.
 * @param stream [nullable]
 */
DAVIT_API davit_error *davit_graph_launch(davit_graph graph, davit_stream stream);

/** Tells whether something is part of a graph. For 0, whether this thread is recording. For a
 * stream, whether this thread's work on it would now be recorded or captured. For a generator,
 * whether a graph of Davit's or of another library's draws from it, so that a replay may move it at
 * any time.
 *
 * Ownership: none passes. Ordering: none; it may be called in any recording or capture.
 * Errors: INVALID_HANDLE for any other kind of handle.
 * @param handle [nullable]
 * @param is_in_graph [out] 1 or 0.
 */
DAVIT_API davit_error *davit_is_in_graph(davit_handle handle, int32_t *is_in_graph);

#ifdef __cplusplus
}
#endif

#endif
