"""An iterator that uploads the next batch while this one is in use."""

from __future__ import annotations

import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from types import ModuleType
from typing import TYPE_CHECKING, Any

from davit import _native
from davit._native import Event, Handle, Stream, Tensor
from davit.structures._moving import Destination, Move, resolve_place

if TYPE_CHECKING:
    from davit._native import _Place, _Stream

_THREAD_NAME = "davit-prefetch"
_POLL_SECONDS = 1e-4


def _send(move: Move, after: Event | None, stream: _Stream) -> Move:
    # A true wait would make the driver unmap the memory that this upload is about to reuse.
    while after is not None and not after.done():
        time.sleep(_POLL_SECONDS)
    move.send(stream)
    return move


class _Uploader:
    """Reads the source on the caller's thread, and uploads on a thread and a stream of its own.

    The driver's pool does not give one stream what another has freed while that one has a later
    free still queued. A loop that runs ahead of the GPU would always have one, and the pool would
    grow without end. So batches are let go just before an event that the next upload waits for.
    """

    def __init__(
        self, source: Iterator[object], destination: Destination, place: Handle, consumer: _Stream
    ) -> None:
        self._source = source
        self._destination = destination
        self._place = place
        self._consumer = consumer
        self._stream = Stream(place)
        self._thread = ThreadPoolExecutor(1, _THREAD_NAME)
        self._in_use: deque[list[Tensor]] = deque(maxlen=2)
        self._ahead: Future[Move] | None = None
        # Not in the thread's queue, where a cancelled one would linger with its batch.
        self._upload: Callable[[], Move] | None = None

    def batches(self) -> Generator[Any, None, None]:
        try:
            while self._await_next():
                yield self._take()
        finally:
            # A garbage collection can bring the uploading thread itself here.
            is_elsewhere = not threading.current_thread().name.startswith(_THREAD_NAME)
            self._thread.shutdown(wait=is_elsewhere, cancel_futures=True)
            self._ahead = self._upload = None
            self._in_use.clear()

    def _await_next(self) -> bool:
        self._ahead = self._ahead or self._start()
        # A loop that is back before the thread has woken is served sooner without it.
        if self._ahead.cancel():
            self._ahead = Future()
            self._ahead.set_result(self._run_upload())
        return not isinstance(self._ahead.exception(), StopIteration)

    def _run_upload(self) -> Move:
        upload, self._upload = self._upload, None
        assert upload is not None
        return upload()

    def _take(self) -> Any:
        assert self._ahead is not None
        move, self._ahead = self._ahead.result(), None
        # Arrays that were already on the GPU are shared, and the source may write to them again.
        if not move.starts_on_host:
            return move.finish()
        self._in_use.append(move.moved)
        consumer = self._stream_of_consumer(move)
        earlier_steps = Event(consumer)
        # A hand-over orders the batch only on its library's current stream.
        if self._consumer is not None:
            consumer.wait(self._stream)
        # The source is about to run ahead, and may refill its labels and file names too.
        batch = move.finish(detached=True)
        self._ahead = self._start(earlier_steps, batch_bytes=sum(x.nbytes for x in move.moved))
        return batch

    def _start(self, after: Event | None = None, batch_bytes: int = 0) -> Future[Move]:
        """The source's end, or its error, waits in the future until it is that batch's turn."""
        outcome: Future[Move] = Future()
        try:
            move = Move(next(self._source), self._destination)
            if not move.starts_on_host:
                outcome.set_result(_send(move, None, self._stream_of_consumer(move)))
            elif self._is_piling_up(batch_bytes):
                # The loop frees memory of its own. While it waits here, it can queue no more.
                outcome.set_result(_send(move, after, self._stream))
            else:
                self._upload = functools.partial(_send, move, after, self._stream)
                return self._thread.submit(self._run_upload)
        except StopIteration:
            # The one that was raised has a traceback, which would keep the last batch alive.
            outcome.set_exception(StopIteration())
        except Exception as error:
            outcome.set_exception(error)
        return outcome

    def _stream_of_consumer(self, move: Move) -> Stream:
        stream = move.consumers_stream() if self._consumer is None else self._consumer
        return stream if isinstance(stream, Stream) else Stream.adopt(stream or 0, self._place)

    def _is_piling_up(self, batch_bytes: int) -> bool:
        stats = _native.memory_stats(self._place)
        return stats.cached_bytes > stats.cache_limit + 3 * batch_bytes


def prefetch(
    batches: Iterable[object],
    device: _Place = None,
    dtype: object = None,
    into: ModuleType | str | None = None,
    stream: _Stream = None,
    *,
    contiguous: bool = False,
) -> Generator[Any, None, None]:
    """Yields `to` of each batch, uploading the next one while this one is in use.

    The source is read on the caller's thread, at most one batch ahead, and may reuse its buffers.
    An error in it is raised in that batch's turn. A batch lasts for as long as the caller keeps it,
    and nothing of the source's is freed. Closing or dropping the generator stops the uploads.

    `stream` is where the batches will be used, if that is not their library's current stream. The
    uploads keep pace with it. Arrays that are already on the device, as on the CPU, are shared and
    not read ahead, so a batch that is kept changes if the source refills them.
    """
    place = resolve_place(device)
    if place is None:
        place = _native.current_context() or _native.default_device()
    destination = Destination(place, dtype, into, contiguous)
    if place.device.is_gpu:
        return _Uploader(iter(batches), destination, place, stream).batches()
    return (_send(Move(batch, destination), None, stream).finish() for batch in batches)
