"""What launching kernels needs besides the native module."""

import ctypes
import importlib.util
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

__all__ = ["Argument"]


@dataclass(frozen=True)
class Argument:
    """A kernel's argument, with what the value alone does not say."""

    value: object
    """An array, a number, or an Rng for a parameter of the type davit::Random."""
    dtype: object = None
    """What an array must hold, what a number is passed as, or what the kernel draws."""
    _: KW_ONLY
    count: int | None = None
    """For an Rng: how many elements the kernel may draw."""
    readonly: bool = False
    """For an array: the kernel only reads it, so other readers need not wait."""
    strided: bool = False
    """For an array: it need not be contiguous, as the kernel applies the strides."""


def load_packaged_nvrtc() -> None:
    """Loads the NVRTC of NVIDIA's wheels, where the library would not look, if there is one."""
    package = importlib.util.find_spec("nvidia")
    folders = (package and package.submodule_search_locations) or []
    for folder in folders:
        for pattern in ("*/lib/libnvrtc.so.*", "*/bin/**/nvrtc64_*_0.dll"):
            for path in Path(folder).glob(pattern):
                ctypes.CDLL(str(path))
