"""DLPack's structs through ctypes, for producers and consumers that tests can steer."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, PYFUNCTYPE, c_char_p, c_int, c_int32, c_int64, c_void_p

import driver

import davit

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
READ_ONLY, IS_COPIED = 1, 2
INT32, FLOAT64 = (0, 32, 1), (2, 64, 1)
DATA = bytes(range(64))

new_capsule = PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
capsule_pointer = PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
Deleter = CFUNCTYPE(None, c_void_p)
SetError = CFUNCTYPE(None, c_void_p, c_char_p, c_char_p)


class DLDataType(ctypes.Structure):
    _fields_ = (("code", ctypes.c_uint8), ("bits", ctypes.c_uint8), ("lanes", ctypes.c_uint16))


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("dtype", DLDataType),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class Legacy(ctypes.Structure):
    _fields_ = (("tensor", DLTensor), ("context", c_void_p), ("deleter", Deleter))


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", c_void_p),
        ("deleter", Deleter),
        ("flags", ctypes.c_uint64),
        ("tensor", DLTensor),
    )


def table_type(kind):
    """The C exchange table. Calling one wants PYFUNCTYPE, and filling one in CFUNCTYPE."""

    class Table(ctypes.Structure):
        _fields_ = (
            ("version", ctypes.c_uint32 * 2),
            ("previous", c_void_p),
            ("allocate", CFUNCTYPE(c_int, POINTER(DLTensor), c_void_p, c_void_p, SetError)),
            ("export", kind(c_int, ctypes.py_object, POINTER(c_void_p))),
            ("adopt", kind(c_int, c_void_p, POINTER(ctypes.py_object))),
            ("view", c_void_p),
            ("current_stream", kind(c_int, c_int, c_int, POINTER(c_void_p))),
        )

    return Table


def describe(data, shape, strides=None, dtype=INT32, device=(CPU, 0), offset=0, ndim=None):
    def pointer(values):
        return (c_int64 * len(values))(*values) if values else None

    rank = len(shape) if ndim is None else ndim
    return DLTensor(data, device, rank, dtype, pointer(shape), pointer(strides), offset)


def inside(capsule):
    """The struct of an unused versioned capsule, which it keeps alive."""
    managed = Versioned.from_address(capsule_pointer(capsule, b"dltensor_versioned"))
    managed.capsule = capsule
    return managed


class Handmade:
    """A producer of any descriptor, which counts its exports and the calls of its deleter."""

    def __init__(self, tensor, *, legacy=False, version=(1, 3), flags=0):
        self.exports = self.deletions = 0
        self.name = b"dltensor" if legacy else b"dltensor_versioned"
        deleter = Deleter(self.delete)
        self.managed = (
            Legacy(tensor, None, deleter)
            if legacy
            else Versioned(version, None, deleter, flags, tensor)
        )

    def delete(self, _):
        self.deletions += 1

    def __dlpack__(self, **keywords):
        self.exports += 1
        self.capsule = new_capsule(ctypes.addressof(self.managed), self.name, None)
        return self.capsule

    def __dlpack_device__(self):
        return tuple(self.managed.tensor.device)

    @property
    def is_consumed(self):
        return '"used_' in repr(self.capsule)


_CALLED_BACK = table_type(CFUNCTYPE)


class WithTable(Handmade):
    """One whose type has the C exchange table, and a current stream."""

    current = None

    @staticmethod
    def _export(array, result):
        result[0] = ctypes.addressof(array.managed)
        return 0

    @staticmethod
    def _current_stream(device_type, device_id, result):
        result[0] = WithTable.current
        return 0

    table = _CALLED_BACK((1, 3))
    table.export = type(table.export)(_export)
    table.current_stream = type(table.current_stream)(_current_stream)
    table_name = b"dlpack_exchange_api"
    __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(table), table_name, None)


def on_gpu(data=DATA, memory=None, device=driver.GPU):
    """Bytes on a GPU, with nothing pending."""
    tensor = davit.empty(len(data), "uint8", device, memory=memory).write_(data)
    tensor.synchronize()
    return tensor


def late_on(raw):
    """A GPU tensor of zeros, into which a stream is yet to copy DATA behind Davit's back."""
    tensor, source = on_gpu(bytes(len(DATA))), on_gpu()
    driver.delay(raw)
    driver.copy(tensor.address, source.address, len(DATA), raw)
    return tensor, source


def interface_of(tensor, **changes):
    """An object with only the CUDA array interface, over a tensor of bytes."""

    class Described:
        owner = tensor
        __cuda_array_interface__ = {
            "version": 3,
            "shape": tensor.shape,
            "typestr": "|u1",
            "data": (tensor.address, False),
        } | changes

    return Described()
