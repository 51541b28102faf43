"""Results for PyTorch. It allocates each one, and Davit copies into them in one batch.

A tensor over Davit's memory would only look like PyTorch's: `record_stream` would not protect it,
and it could be neither resized nor sent to another process.
"""

from __future__ import annotations

import functools
import importlib
import itertools
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from davit._native import Device, Stream, Tensor, _Copies, asarray, to_batch
from davit.structures._tracing import refusal, tracing_test

if TYPE_CHECKING:
    from davit._native import _Stream
    from davit.structures._destination import Destination


def _name_of(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def made_current(stream: Stream) -> AbstractContextManager[object]:
    """Has PyTorch allocate for a stream, if it can. `record_stream` would outlive one of ours."""
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_available() or stream.context.kind != "primary":
        return nullcontext()
    cuda, index = torch.cuda, stream.device.info.index
    # Sources on the GPU are taken to be ready on the stream that is current.
    stream.wait(cuda.current_stream(index).cuda_stream)
    is_default = stream.kind == "default"
    theirs = cuda.default_stream(index) if is_default else cuda.ExternalStream(stream.raw, index)
    return cuda.stream(theirs)  # type: ignore[no-any-return]


def _reach(tensor: Tensor) -> int:
    """The bytes from its first element to the end of its last. No stride may be negative."""
    steps = zip(tensor.shape, tensor.strides, strict=True)
    count = 1 + sum((extent - 1) * stride for extent, stride in steps)
    return count * (tensor.nbytes // tensor.size)


def _strides_without_gaps(tensor: Tensor) -> list[int] | None:
    """Its own axis order, or None if it has gaps or repeats."""
    strides, expected = [abs(stride) for stride in tensor.strides], 1
    for stride, extent in sorted(zip(strides, tensor.shape, strict=True)):
        if extent != 1 and stride != expected:
            return None
        expected *= extent
    return strides


class Spares:
    """Results for a feed's next batch, made while it would only be waiting for this one."""

    def __init__(self) -> None:
        self._ready: tuple[list[Any], list[Any], list[Tensor]] | None = None

    def make_like(self, results: list[Any]) -> None:
        torch = sys.modules["torch"]
        try:
            spares = [*map(torch.empty_like, results)]
        except torch.cuda.OutOfMemoryError:
            # That is the next batch's error, if there is a next.
            return
        layouts = [(x.shape, x.stride(), x.dtype) for x in spares]
        self._ready = layouts, spares, [*map(asarray, spares)]

    def take(self, models: list[Any], dtypes: list[Any]) -> tuple[list[Any], list[Tensor]] | None:
        """PyTorch's tensors and Davit's views of them, if they suit. Either way none are left."""
        ready, self._ready = self._ready, None
        if ready is None:
            return None
        wanted = [
            (x.shape, x.strides if type(x) is Tensor else x.stride(), dtypes[at])
            for at, x in enumerate(models)
        ]
        return ready[1:] if wanted == ready[0] else None

    def clear(self) -> None:
        self._ready = None


class TorchDestination:
    """A Destination in PyTorch's terms."""

    def __init__(self, destination: Destination) -> None:
        torch = self.torch = importlib.import_module("torch")
        device = destination.device
        self.gpu = device if device is not None and device.is_gpu else None
        # On the CPU every kind of memory is host memory, so only a GPU can lack one.
        self._lacking = destination.memory if destination.memory in ("host", "managed") else None
        if self.gpu is not None:
            self._require_memory_on_gpu()
        self.device: Any = None if device is None else self._device_of(device)
        self._pins = destination.memory == "pinned" and torch.cuda.is_available()
        self._copies = destination.copies
        self._contiguous = destination.contiguous
        self._floats = destination.floats
        self._conversions = destination.conversions
        self._forward_ad = torch.autograd.forward_ad
        self._strided = torch.strided
        self._options: dict[str, Any] = {"device": self.device}
        if self._pins:
            self._options["pin_memory"] = True
        if self._contiguous:
            self._options["memory_format"] = torch.contiguous_format
        self._is_usual = len(self._options) == 1
        self._empty_like = torch.empty_like
        self.is_traced = tracing_test(torch)
        self.dtype_for: Callable[[Any], Any] = functools.cache(self._dtype_for)
        """What values of a type, PyTorch's or Davit's, become."""

    def is_plain(self, tensor: Any) -> bool:
        """Whether a torch.Tensor is no more than the values in its memory."""
        return not (
            tensor.requires_grad
            or tensor.layout is not self._strided
            or tensor.is_nested
            or tensor.is_quantized
            or tensor.is_meta
            or tensor.is_neg()
            or tensor.is_conj()
            or tensor.grad is not None
            or tensor.__dict__
            or self._forward_ad._current_level >= 0
        )

    def holds(self, tensor: Any, dtype: object) -> bool:
        """Whether a tensor of PyTorch's is already what was asked for."""
        if self._lacking and self.device is None and tensor.is_cuda:
            self._require_memory_on_gpu()
        return (
            not self._copies
            and (tensor.is_cuda or self.gpu is None)
            and (self.device is None or tensor.device == self.device)
            and tensor.dtype is dtype
            and (not self._contiguous or tensor.is_contiguous())
            and (not self._pins or tensor.is_pinned())
        )

    def own_dtype(self, dtype: object) -> Any:
        found = getattr(self.torch, _name_of(dtype), None)
        if not isinstance(found, self.torch.dtype):
            raise TypeError(f"PyTorch has no type {dtype}")
        return found

    def allocate(self, array: Any, dtype: object, non_blocking: bool) -> Any:
        """Memory for a tensor of PyTorch's or Davit's."""
        if type(array) is not Tensor:
            if self._is_usual and (self.gpu is not None or not non_blocking):
                return self._empty_like(array, dtype=dtype, device=self.device)
            options = self._options
            # Only pinned memory can be written while the host goes on.
            if non_blocking and array.is_cuda and getattr(self.device, "type", None) == "cpu":
                options = options | {"pin_memory": True}
            return self._empty_like(array, dtype=dtype, **options)
        is_on_host = array.memory in ("host", "pinned")
        if self.device is None and not is_on_host:
            self._require_memory_on_gpu()
        device = self.device or ("cpu" if is_on_host else self._device_of(array.device))
        pins = self._pins or (non_blocking and not is_on_host and str(device) == "cpu")
        keeps_order = not (self._contiguous or array.is_contiguous)
        if keeps_order and (strides := _strides_without_gaps(array)):
            return self.torch.empty_strided(
                array.shape, strides, dtype=dtype, device=device, pin_memory=pins
            )
        return self.torch.empty(array.shape, dtype=dtype, device=device, pin_memory=pins)

    def current_stream(self) -> int:
        """On the destination, which is a GPU. The public way takes longer than a small upload."""
        return int(self.torch._C._cuda_getCurrentRawStream(self.device.index))

    def hand_over(self, tensors: list[Any], allocated_on: int) -> None:
        """Keeps their memory for the current stream's work, if they were allocated for another."""
        if self.current_stream() != allocated_on:
            stream = self.torch.cuda.current_stream(self.device)
            for tensor in tensors:
                tensor.record_stream(stream)

    def move_traced(self, tensor: Any, non_blocking: bool) -> Any:
        """By calls that PyTorch can record and transform."""
        if self._pins:
            raise refusal("a move to pinned memory", "make it outside that function")
        dtype = self.dtype_for(tensor.dtype)
        moved = tensor.to(self.device, dtype, non_blocking, self._copies)
        is_rearranged = self._contiguous and tensor.layout is self._strided
        return moved.contiguous() if is_rearranged else moved

    def move_plain(self, tensors: list[Any], non_blocking: bool) -> list[Any] | None:
        """Copies, or None unless all are plain, out of place, and share no memory."""
        kind, dtypes = self.torch.Tensor, []
        for tensor in tensors:
            if type(tensor) is not kind or not self.is_plain(tensor):
                return None
            dtypes.append(dtype := self.dtype_for(tensor.dtype))
            if self.holds(tensor, dtype):
                return None
        copies = _Copies(tensors, self.gpu, None)
        if copies.crossing():
            return None
        results = [*map(self.allocate, tensors, dtypes, itertools.repeat(non_blocking))]
        copies.bind(results, True)
        copies.send(non_blocking)
        return results

    def move_one(self, tensor: Any, stream: _Stream, non_blocking: bool) -> Any:
        """All of `to` for a plain tensor, which needs no walk and has no ties."""
        dtype = self.dtype_for(tensor.dtype)
        if self.holds(tensor, dtype):
            return tensor
        copies = _Copies((tensor,), self.gpu, stream)
        result = self.allocate(tensor, dtype, non_blocking)
        copies.bind((result,), True)
        copies.send(non_blocking)
        return result

    def prepare(
        self,
        operands: list[Any],
        models: list[Any],
        dtypes: list[Any],
        stream: _Stream,
        non_blocking: bool,
        spares: Spares | None,
    ) -> tuple[_Copies, list[Any]]:
        """The copies to send, and a result for each operand, which its model describes.

        With `spares` the copies are for `send_ahead`, and without they may have begun. Where
        operands share memory, some are replaced in the list.
        """
        copies = _Copies(operands, self.gpu, stream)
        allocate = self.allocate
        if not (groups := copies.crossing()):
            early: dict[int, Any] = {}
            if spares is None:
                early = copies.send_large_early(lambda at: allocate(models[at], dtypes[at], False))
            elif (taken := spares.take(models, dtypes)) is not None:
                copies.bind(taken[1], True)
                return copies, taken[0]
            results = [
                early[at] if at in early else allocate(model, dtypes[at], non_blocking)
                for at, model in enumerate(models)
            ]
            copies.bind(results, True)
            return copies, results

        shared: dict[int, tuple[Any, Any]] = {}
        for group in groups:
            shared |= self._tied(group, operands, models, dtypes, non_blocking)
        results, destinations = [], []
        for position, (model, dtype) in enumerate(zip(models, dtypes, strict=True)):
            result, written = shared.get(position) or (allocate(model, dtype, non_blocking),) * 2
            results.append(result)
            destinations.append(written)
            # A batch skips the copy of a view onto itself.
            if operands[position] is None:
                operands[position] = written
        copies = _Copies(operands, self.gpu, stream)
        copies.bind(destinations, True)
        return copies, results

    def _tied(
        self,
        group: list[int],
        operands: list[Any],
        models: list[Any],
        dtypes: list[Any],
        non_blocking: bool,
    ) -> dict[int, tuple[Any, Any]]:
        """For those that share elements, the result and the tensor to write.

        One member's operand brings all the data, and the others' become None.
        """
        tensors = {position: asarray(models[position]) for position in group}
        views = {(x.address, x.dtype, x.shape, x.strides, dtypes[at]) for at, x in tensors.items()}
        if len(views) == 1:
            first, *others = group
            result = self.allocate(models[first], dtypes[first], non_blocking)
            for position in others:
                operands[position] = None
            return {position: (result.detach(), result) for position in group}

        # The library knows which of these are truly tied, and lays those out in one storage.
        by_conversion = defaultdict(list)
        for position, tensor in tensors.items():
            name = _name_of(dtypes[position])
            by_conversion[None if name == tensor.dtype else name].append(position)
        by_storage: dict[int, dict[int, Tensor]] = defaultdict(dict)
        for conversion, positions in by_conversion.items():
            sources = [operands[position] for position in positions]
            laid_out = to_batch(sources, None, conversion, copy=True, contiguous=self._contiguous)
            for position, tensor in zip(positions, laid_out, strict=True):
                # PyTorch has no negative strides.
                if min(tensor.strides, default=0) >= 0:
                    by_storage[tensor.storage_id][position] = tensor

        shared = {}
        for members in by_storage.values():
            if len(members) == 1:
                continue
            first, lowest = min(members.items(), key=lambda member: member[1].address)
            # No type needs more alignment, and the storage starts with at least as much.
            low = lowest.address - lowest.address % 16
            size = max(member.address + _reach(member) for member in members.values()) - low
            span = lowest.as_strided(1).view("uint8").as_strided(size, None, low - lowest.address)
            storage = self.allocate(span, self.torch.uint8, non_blocking)
            for position, member in members.items():
                # As views they share a version, so autograd sees a write through any of them.
                width = dtypes[position].itemsize
                typed = storage[: size - size % width].view(dtypes[position])
                offset = (member.address - low) // width
                result = typed.as_strided(member.shape, member.strides, offset).detach()
                operands[position] = span if position == first else None
                shared[position] = result, storage
        return shared

    def _require_memory_on_gpu(self) -> None:
        if self._lacking == "managed":
            raise ValueError("memory is managed, which PyTorch does not allocate")
        if self._lacking == "host":
            raise ValueError("memory is host, so device must be the CPU")

    def _dtype_for(self, dtype: object) -> Any:
        name = _name_of(dtype)
        if self._floats is not None and "float" in name:
            return self.own_dtype(self._floats)
        return self.own_dtype(self._conversions.get(name, name))

    def _device_of(self, device: Device) -> Any:
        name = f"cuda:{device.info.index}" if device.is_gpu else "cpu"
        return self.torch.device(name)
