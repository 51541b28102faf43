"""Shares random tensors with PyTorch, or else NumPy, in both directions and with no copy.

Davit draws a tensor and hands it over, then fills one that the other library owns. Both hold the
same bits on every machine, so the digest never changes.
"""

import importlib.util
import statistics
import sys
from typing import Any

import numpy as np
import numpy.typing as npt

import davit

SEED = 42
SHAPE = (8192, 8192)


class NumPy:
    name = "NumPy"
    device = davit.device("cpu")

    def take(self, tensor: davit.Tensor) -> Any:
        return np.from_dlpack(tensor)

    def zeros(self) -> Any:
        return np.zeros(SHAPE, np.float32)

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def on_host(self, array: Any) -> npt.NDArray[np.float32]:
        return np.asarray(array)


class PyTorch:
    name = "PyTorch"

    def __init__(self, device: davit.Device) -> None:
        import torch

        self.torch = torch
        self.device = device if torch.cuda.is_available() else davit.device("cpu")

    def take(self, tensor: davit.Tensor) -> Any:
        return self.torch.from_dlpack(tensor)

    def zeros(self) -> Any:
        return self.torch.zeros(SHAPE, dtype=self.torch.float32, device=str(self.device))

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def on_host(self, array: Any) -> npt.NDArray[np.float32]:
        return np.asarray(array.cpu())


def digest(array: npt.NDArray[np.float32]) -> str:
    """Word i counts 2i + 1 times, modulo 2**64."""
    words = array.view(np.uint32).ravel()
    return f"{words @ np.arange(1, 2 * words.size, 2, dtype=np.uint64):016x}"


def seconds_to_fill(tensor: davit.Tensor) -> float:
    rng = davit.Rng(SEED, device=tensor)
    events = []
    for _ in range(8):
        rng.normal(out=tensor)
        events.append(davit.Event(tensor, timing=True))
    return statistics.median(events[i].elapsed(events[i + 1]) for i in range(len(events) - 1))


def require_same_address(step: str, ours: int, theirs: int) -> None:
    if ours != theirs:
        sys.exit(f"error: {step} made a copy: {ours:#x} became {theirs:#x}")
    print(f"{step}: no copy, address {ours:#x} on both sides")


def main() -> None:
    device = davit.default_device()
    print(f"device: {device} ({device.name})")
    if not device.is_gpu:
        print(f"why: {davit.default_device_reason()}")
    peer = PyTorch(device) if importlib.util.find_spec("torch") else NumPy()

    ours = davit.Rng(SEED).normal(SHAPE)
    rate = ours.nbytes / seconds_to_fill(davit.empty_like(ours)) / 1e9
    print(f"rate: {rate:.1f} GB/s, drawing {ours.size:,} normal float32 values")

    if peer.device != device:
        print(f"note: {peer.name} cannot reach {device} here, so the tensor moves to the CPU first")
        ours = ours.to(peer.device)
    handed = peer.take(ours)
    require_same_address(f"Davit to {peer.name}", ours.address, peer.address(handed))

    theirs = peer.zeros()
    borrowed = davit.from_dlpack(theirs)
    davit.Rng(SEED).normal(out=borrowed)
    require_same_address(f"{peer.name} to Davit", peer.address(theirs), borrowed.address)

    drawn, filled = digest(peer.on_host(handed)), digest(peer.on_host(theirs))
    if drawn != filled:
        sys.exit(f"error: the tensor drawn has digest {drawn}, but the one filled has {filled}")
    print(f"digest: {drawn}")


if __name__ == "__main__":
    try:
        main()
    except davit.Error as error:
        sys.exit(f"error: {error}")
