"""Times one piece of work in Davit and in its peers, and checks what each of them gives."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from harness import Row, Skip, gpu_seconds, peer, wall_seconds

import davit

Call = Callable[[], Any]
# What a result should be at a slice of its first axis. One with no axes ignores the slice.
Expected = Callable[[slice], Any]


def on_host(array: Any) -> Any:
    """Any library's array as NumPy's, in float64."""
    if isinstance(array, np.ndarray | np.generic):
        return np.asarray(array, np.float64)
    return np.from_dlpack(davit.asarray(array).to("cpu", "float64"))


def check(result: Any, expected: Expected, tolerance: float) -> None:
    """Looks at both ends. The tolerance is relative to the largest value there."""
    parts = [slice(None)]
    if result.ndim:
        count = min(64, max(1, (1 << 16) // int(np.prod(result.shape[1:]))))
        parts = [slice(count), slice(-count, None)]
    for part in parts:
        wanted = np.asarray(expected(part), np.float64)
        got = on_host(result[part] if result.ndim else result)
        if got.shape != wanted.shape:
            raise AssertionError(f"the shape is {got.shape}, not {wanted.shape}")
        error, size = np.abs(got - wanted).max(), np.abs(wanted).max()
        if not error <= tolerance * size:
            raise AssertionError(f"values of up to {size:g} are wrong by {error:g}")


class Trial:
    """A device, its peers, and inputs of `count` elements that the rows share."""

    def __init__(self, device: str, count: int) -> None:
        self.device = davit.device(device)
        self.is_cpu = device == "cpu"
        self.count = count
        self.rng = davit.Rng(1, device=self.device)
        self._normals: dict[str, tuple[davit.Tensor, Any]] = {}

    def normals(self, dtype: str = "float32") -> tuple[davit.Tensor, Any]:
        """As many bytes as `count` float32 have, on the device and as a NumPy array."""
        if dtype not in self._normals:
            tensor = self.rng.normal(self.count * 4 // np.dtype(dtype).itemsize, dtype)
            self._normals[dtype] = tensor, np.from_dlpack(tensor.to("cpu"))
        return self._normals[dtype]

    @functools.cached_property
    def torch(self) -> Any:
        torch = peer("torch")
        return torch if torch and torch.cuda.is_available() else None

    @functools.cached_property
    def cupy(self) -> Any:
        return peer("cupy")

    def in_torch(
        self, function: Callable[..., Any], *tensors: davit.Tensor, compiles: bool = False
    ) -> dict[str, Call]:
        if not self.torch:
            return {}
        arguments = [self.torch.from_dlpack(tensor) for tensor in tensors]
        calls: dict[str, Call] = {}
        if compiles:
            compiled = self.torch.compile(function, dynamic=False)
            calls["torch.compile"] = lambda: compiled(*arguments)
        return calls | {"PyTorch": lambda: function(*arguments)}

    def in_cupy(
        self, name: str, function: Callable[..., Any], *tensors: davit.Tensor
    ) -> dict[str, Call]:
        if not self.cupy:
            return {}
        arguments = [self.cupy.from_dlpack(tensor) for tensor in tensors]
        return {name: lambda: function(*arguments)}

    def seconds(self, call: Call, expected: Expected, tolerance: float) -> float:
        check(call(), expected, tolerance)
        return wall_seconds(call, repeats=5, warm_up=1) if self.is_cpu else gpu_seconds(call)

    def compare(
        self,
        work: str,
        amount: int,
        ours: Call,
        expected: Expected,
        peers: Mapping[str, Call],
        targets: Mapping[str, float] | None = None,
        *,
        unit: str = "GB/s",
        tolerance: float = 1e-5,
    ) -> Iterator[Row | Skip]:
        """`amount` is of bytes, or whatever `unit` counts in thousands of millions."""
        rate = amount / self.seconds(ours, expected, tolerance) / 1e9
        if not peers:
            yield Row(work, rate, unit)
        for name, call in peers.items():
            try:
                # The peers' sums are not exact.
                theirs = amount / self.seconds(call, expected, max(tolerance, 1e-3)) / 1e9
            except Exception as error:
                yield Row(work, rate, unit)
                yield Skip(work, f"{name} failed: {' '.join(repr(error).split())[:200]}")
            else:
                yield Row(work, rate, unit, name, theirs, at_least=(targets or {}).get(name))


Work = Callable[[Trial, str], Iterator[Row | Skip]]
