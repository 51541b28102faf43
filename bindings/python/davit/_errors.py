"""The library's errors, each also of the built-in type that a Python caller expects."""

__all__ = [
    "ArgumentError",
    "DeviceError",
    "Error",
    "ExchangeError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "UnsupportedError",
]


class Error(Exception):
    """A failure in the library."""

    code: str
    """Its kind, as in davit/error.h: "OUT_OF_MEMORY"."""
    driver_code: int
    """The CUresult, or 0 if the failure was not the driver's."""


class ArgumentError(Error, ValueError):
    """A value or handle is not what the call expects."""


class OutOfRangeError(Error, IndexError):
    """An index, axis or view lies outside what exists."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out, even after waiting and trimming."""


class UnsupportedError(Error, TypeError, ValueError):
    """The device, data type or layout cannot do what was asked."""


class ExchangeError(Error, BufferError):
    """An array cannot cross DLPack as it is."""


class DeviceError(Error, RuntimeError):
    """A device, its driver or the context stack is not in a state to do the work."""


_TYPES: dict[str, type[Error]] = {
    "INVALID_ARGUMENT": ArgumentError,
    "INVALID_HANDLE": ArgumentError,
    "LIMIT": ArgumentError,
    "CONTEXT_MISMATCH": ArgumentError,
    "READ_ONLY": ArgumentError,
    "CLOSED": ArgumentError,
    "OUT_OF_RANGE": OutOfRangeError,
    "OUT_OF_MEMORY": OutOfMemoryError,
    "UNSUPPORTED": UnsupportedError,
}


def make(code: str, message: bytes, driver_code: int, exchanging: bool) -> Error:
    # The array API standard asks for BufferError when DLPack cannot carry the data.
    inexpressible = exchanging and code in ("READ_ONLY", "UNSUPPORTED")
    kind = ExchangeError if inexpressible else _TYPES.get(code, DeviceError)
    error = kind(message.decode(errors="replace"))
    error.code = code
    error.driver_code = driver_code
    return error
