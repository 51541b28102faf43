"""The types and views over which arrays are exchanged with each peer."""

import math

import numpy as np

import davit

DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES += ["float16", "float32", "float64", "complex64", "complex128"]


def _transposed(array):
    return array.permute((1, 0)) if isinstance(array, davit.Tensor) else array.T


# Of a 4 x 6 array of any library.
VIEWS = {
    "whole": lambda array: array,
    "offset": lambda array: array[1:],
    "gaps": lambda array: array[1:, ::2],
    "transposed": _transposed,
    "column": lambda array: array[:, 1],
    "scalar": lambda array: array[2, 3, ...],
    "empty": lambda array: array[:0],
}


def numbers(dtype, shape=(4, 6)):
    values = np.arange(math.prod(shape)).reshape(shape)
    return (values % 3 if dtype == "bool" else values).astype(dtype)


def read(tensor):
    return np.asarray(tensor.to("cpu"))


def assert_same_view(tensor, address, shape, byte_strides):
    assert tensor.shape == tuple(shape)
    if tensor.size:
        item_size = tensor.nbytes // tensor.size
        assert tensor.address == address
        assert tuple(stride * item_size for stride in tensor.strides) == tuple(byte_strides)
