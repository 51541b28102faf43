"""Moving a structure, asking where it is, and freeing it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

from davit import _native
from davit._errors import ArgumentError, Error
from davit._native import Device, Handle, Rng, Tensor
from davit.structures._leaves import Leaf, Recipient, TorchLeaf, bare, derives_from, leaf_for
from davit.structures._libraries import library_for
from davit.structures._sparse import Sparse
from davit.structures._tree import Tree

if TYPE_CHECKING:
    from davit._native import _Place, _Stream

_FLOATS = ("float16", "bfloat16", "float32", "float64")


def _dtype_name(dtype: object) -> str:
    if dtype is None:
        raise TypeError("a dtype must be a name or a library's object for one, not None")
    return _native.empty(0, dtype, "cpu").dtype


def _name_the_place(error: Exception, path: str) -> None:
    if len(error.args) == 1 and isinstance(error.args[0], str):
        error.args = (f"{path}: " + re.sub(r"^sources\[\d+\]: ", "", error.args[0]),)


def _take_apart(tree: Tree, array: object, *, is_moving: bool = True) -> Leaf:
    try:
        return leaf_for(array if is_moving else bare(array))
    except Exception as error:
        _name_the_place(error, tree.path_of(array))
        raise


def resolve_place(device: _Place) -> Handle | None:
    if isinstance(device, str) or derives_from(type(device), "torch", "device"):
        return _native.device(str(device))
    if device is not None and not isinstance(device, Handle):
        raise TypeError(f'device must be a str such as "cuda:0" or a Device, not {device!r}')
    return device


class Destination:
    """The arguments of `to`, checked."""

    def __init__(
        self, device: _Place, dtype: object, into: ModuleType | str | None, contiguous: bool
    ) -> None:
        self.place = resolve_place(device)
        self.device = None if self.place is None else self.place.device
        self.into = into
        self.library = Recipient(into, self.device).library
        self.contiguous = contiguous
        self.floats: str | None = None
        self.conversions: dict[str, str] = {}
        if isinstance(dtype, Mapping):
            self.conversions = {_dtype_name(old): _dtype_name(new) for old, new in dtype.items()}
        elif dtype is not None:
            self.floats = _dtype_name(dtype)
            if self.floats not in _FLOATS:
                raise ValueError(
                    f"dtype is {self.floats}, but one type must be a real float, as it applies to "
                    f'the floats alone. To convert others, map them: {{"int64": "{self.floats}"}}'
                )


class Move:
    """One structure on its way. Only `send` may run on another thread than the caller's."""

    def __init__(self, structure: object, destination: Destination) -> None:
        self._destination = destination
        self._tree = Tree(structure)
        self._leaves: list[Leaf] = []
        self._results: dict[int, object] = {}
        self._sources: list[Any] = []
        self.moved: list[Tensor] = []
        self.starts_on_host = True
        for source in self._tree.leaves:
            if isinstance(source, Rng):
                self._results[id(source)] = _moved_generator(source, destination.place)
            elif (leaf := _take_apart(self._tree, source)).tensors:
                self._add(leaf)

    def _add(self, leaf: Leaf) -> None:
        self._leaves.append(leaf)
        if leaf.tensors[0].memory in ("host", "pinned"):
            self._sources += leaf.tensors
        else:
            # Given its owner's own array, a copy also holds back that owner's later work.
            self._sources += leaf.parts
            self.starts_on_host = False

    def consumers_stream(self) -> int | None:
        """The current stream of the library that gets the results. None is the default one."""
        library = self._destination.library
        if any(isinstance(leaf, TorchLeaf) for leaf in self._leaves):
            library = library_for("torch", library.device)
        return library.current_stream()

    def send(self, stream: _Stream) -> None:
        """Queues the copies. It is done with host memory when it returns."""
        conversions = self._destination.conversions
        if not conversions:
            self.moved = self._send(self._sources, self._destination.floats, stream)
            return
        batches: dict[str | None, list[int]] = {}
        position = 0
        for leaf in self._leaves:
            values, *indices = leaf.tensors
            for dtype in [conversions.get(values.dtype)] + [None] * len(indices):
                batches.setdefault(dtype, []).append(position)
                position += 1
        self.moved = list(self._sources)
        tensors = [tensor for leaf in self._leaves for tensor in leaf.tensors]
        place = self._destination.device
        meets_gpu = [(place is not None and place.is_gpu) or x.device.is_gpu for x in tensors]
        for dtype, positions in batches.items():
            # A GPU's stream is refused for a part that never leaves the CPU.
            is_idle = any(meets_gpu) and not any(meets_gpu[position] for position in positions)
            sources = [self._sources[position] for position in positions]
            results = self._send(sources, dtype, None if is_idle else stream)
            for position, moved in zip(positions, results, strict=True):
                self.moved[position] = moved

    def finish(self, *, detached: bool = False) -> Any:
        """The moved structure, with each array ordered on its library's current stream.

        If `detached`, the lists, dicts and arrays that stay behind are copied.
        """
        recipient = Recipient(self._destination.into, self._destination.device)
        end = 0
        for leaf in self._leaves:
            start, end = end, end + len(leaf.tensors)
            try:
                result = leaf.put_together(self.moved[start:end], recipient)
            except Exception as error:
                _name_the_place(error, self._tree.path_of(leaf.source))
                raise
            self._results[id(leaf.source)] = result
        if detached:
            for source in self._tree.leaves:
                if id(source) not in self._results:
                    self._results[id(source)] = source.copy()
        return self._tree.rebuild(self._results, detached=detached)

    def _send(self, sources: list[Any], dtype: str | None, stream: _Stream) -> list[Tensor]:
        destination = self._destination
        try:
            return _native.to_batch(
                sources,
                destination.place,
                dtype,
                contiguous=destination.contiguous,
                floats_only=destination.floats is not None,
                stream=stream,
            )
        except Error as error:
            if position := re.match(r"sources\[(\d+)\]", str(error)):
                culprit = sources[int(position[1])]
                for leaf in self._leaves:
                    if any(part is culprit for part in leaf.parts + leaf.tensors):
                        _name_the_place(error, self._tree.path_of(leaf.source))
                        break
            raise


def _moved_generator(rng: Rng, place: Handle | None) -> Rng:
    return rng if place is None or rng.context == place.context else rng.clone(place)


def to(
    tree: object,
    device: _Place,
    dtype: object = None,
    into: ModuleType | str | None = None,
    stream: _Stream = None,
    *,
    contiguous: bool = False,
) -> Any:
    """Gives a structure with its arrays and generators on a device, moved in one batch.

    Containers keep their types, other leaves stay as they are, and arrays that share memory arrive
    sharing it. What is already in place is not copied. The source is never changed.

    `dtype` is a float type for all the real floats, or a mapping such as {"uint8": "float32"}.
    PyTorch tensors come back as PyTorch's. Other arrays come back as Davit's, or as those of
    `into`: torch, cupy, numpy, jax. Each is ordered on its library's current stream.

    Raises TypeError for an object whose arrays would be left behind, and ValueError for a cycle.
    """
    move = Move(tree, Destination(device, dtype, into, contiguous))
    move.send(move.consumers_stream() if stream is None else stream)
    return move.finish()


def get_device(tree: object) -> Device | None:
    """The device of a structure's arrays and generators, or None if it has none.

    Raises ValueError, naming a leaf on each, if they are on several.
    """
    walked = Tree(tree)
    first_on: dict[Device, object] = {}
    for source in walked.leaves:
        if isinstance(source, Rng | Tensor | Sparse):
            first_on.setdefault(source.device, source)
            continue
        for tensor in _take_apart(walked, source, is_moving=False).tensors:
            # Other libraries count pinned memory as the CPU's.
            device = _native.device("cpu") if tensor.memory == "pinned" else tensor.device
            first_on.setdefault(device, source)
    if len(first_on) > 1:
        places = (f"{walked.path_of(leaf)} is on {device}" for device, leaf in first_on.items())
        raise ValueError(f"the structure is on several devices: {', '.join(places)}")
    return next(iter(first_on), None)


def free(tree: object) -> None:
    """Frees every Davit tensor and sparse array in a structure early, as `Tensor.free` does.

    Those already freed are passed over, and so are generators and other libraries' arrays.
    """
    for leaf in Tree(tree).leaves:
        for part in leaf.components if isinstance(leaf, Sparse) else [leaf]:
            try:
                if isinstance(part, Tensor):
                    part.free()
            except ArgumentError as error:
                # Freeing one view has made the others stale.
                if error.code != "INVALID_HANDLE":
                    raise
