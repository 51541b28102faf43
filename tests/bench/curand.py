"""cuRAND's host API, through ctypes."""

import ctypes
import importlib.util
from collections.abc import Callable, Iterator
from pathlib import Path

import davit

# XORWOW and Philox, each under the default and the dynamic ordering.
SETTINGS = [(generator, ordering) for generator in (101, 161) for ordering in (101, 104)]


def load() -> ctypes.CDLL | None:
    """From the system's path, else from NVIDIA's wheel or the usual toolkit folder."""
    wheels = importlib.util.find_spec("nvidia")
    roots = [*((wheels and wheels.submodule_search_locations) or ()), "/usr/local"]
    found = [str(path) for root in roots for path in Path(root).glob("*/lib*/libcurand.so.10")]
    for name in ("libcurand.so.10", *found):
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


def _check(status: int) -> None:
    if status:
        raise RuntimeError(f"cuRAND gave status {status}")


def fills(library: ctypes.CDLL, draw: str, out: davit.Tensor) -> Iterator[Callable[[], None]]:
    """For each setting, a call that fills `out` with uniform or normal values."""
    is_wide = out.dtype == "float64"
    function = getattr(library, f"curandGenerate{draw.title()}{'Double' if is_wide else ''}")
    real = ctypes.c_double if is_wide else ctypes.c_float
    generator = ctypes.c_void_p()
    arguments = [generator, ctypes.c_void_p(out.address), ctypes.c_size_t(out.size)]
    parameters = [real(0), real(1)] if draw == "normal" else []
    for kind, ordering in SETTINGS:
        _check(library.curandCreateGenerator(ctypes.byref(generator), kind))
        _check(library.curandSetGeneratorOrdering(generator, ordering))
        yield lambda: _check(function(*arguments, *parameters))
        _check(library.curandDestroyGenerator(generator))
