"""Hands tensors to the array library that the caller asked for."""

import contextlib
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from davit._native import Device, Tensor

_ALIASES = {"jax": "jax.numpy", "scipy": "numpy", "scipy.sparse": "numpy"}


class Library:
    """Any library with `from_dlpack`, receiving tensors that are on `device`, if that is known."""

    def __init__(self, module: Any, device: Device | None) -> None:
        self.module = module
        self.name: str = module.__name__
        self.device = device

    def owns(self, array: object) -> bool:
        return isinstance(array, getattr(self.module, "ndarray", ()))

    def current_stream(self) -> int | None:
        """The stream on which it now queues work for the device. None is the default one."""
        return None

    def receiver(self) -> Callable[[Tensor], Any]:
        """What turns a tensor into one of its arrays, ordered on the stream that is now current."""
        return self._receive

    def _receive(self, tensor: Tensor) -> Any:
        return self.module.from_dlpack(_writable(tensor))


class _Davit(Library):
    def owns(self, array: object) -> bool:
        return isinstance(array, Tensor)

    def _receive(self, tensor: Tensor) -> Any:
        return tensor


class _NumPy(Library):
    def __init__(self, module: Any, device: Device | None) -> None:
        if device is not None and device.is_gpu:
            raise ValueError(f"into is numpy, which cannot hold an array on {device}")
        super().__init__(module, device)

    def _receive(self, tensor: Tensor) -> Any:
        return self.module.asarray(tensor)


class _Jax(Library):
    def _receive(self, tensor: Tensor) -> Any:
        array = super()._receive(tensor.contiguous())
        if str(array.dtype) != tensor.dtype:
            raise TypeError(
                f"JAX would narrow {tensor.dtype} to {array.dtype}; "
                "ask for that with dtype, or turn on jax_enable_x64"
            )
        return array


class _CuPy(Library):
    def __init__(self, module: Any, device: Device | None) -> None:
        if device is not None and not device.is_gpu:
            raise ValueError(f"into is cupy, which cannot hold an array on {device}")
        super().__init__(module, device)

    def current_stream(self) -> int | None:
        if self.device is None:
            return None
        with self.on(self.device):
            return int(self.module.cuda.get_current_stream().ptr) or None

    def on(self, device: Device) -> contextlib.AbstractContextManager[object]:
        """Makes the device CuPy's current one."""
        scope: contextlib.AbstractContextManager[object] = self.module.cuda.Device(
            device.info.index
        )
        return scope

    def _receive(self, tensor: Tensor) -> Any:
        with self.on(tensor.device):
            return super()._receive(tensor)


class _Torch(Library):
    def owns(self, array: object) -> bool:
        return isinstance(array, self.module.Tensor)

    def current_stream(self) -> int | None:
        if self.device is None or not self.device.is_gpu:
            return None
        return int(self.module.cuda.current_stream(self.device.info.index).cuda_stream) or None

    def receiver(self) -> Callable[[Tensor], Any]:
        if self.device is None:
            return self._receive
        # PyTorch's own way looks the stream up for each tensor, which costs more than the rest.
        stream, from_dlpack = self.current_stream(), self.module.from_dlpack
        return lambda tensor: from_dlpack(_writable(tensor).__dlpack__(stream=stream))


_KINDS = {"cupy": _CuPy, "davit": _Davit, "jax.numpy": _Jax, "numpy": _NumPy, "torch": _Torch}


def library_for(into: ModuleType | str, device: Device | None) -> Library:
    module: object = into
    name = into if isinstance(into, str) else getattr(into, "__name__", "")
    if isinstance(into, str) or name in _ALIASES:
        name = _ALIASES.get(name, name)
        module = importlib.import_module(name)
    if not isinstance(module, ModuleType) or not hasattr(module, "from_dlpack"):
        raise TypeError(f"into must be a module with from_dlpack, or its name, not {into!r}")
    return _KINDS.get(name, Library)(module, device)


def _writable(tensor: Tensor) -> Tensor:
    # Of the libraries only NumPy keeps a read-only flag. The rest would write, or refuse.
    return tensor.to(copy=True) if tensor.readonly else tensor
