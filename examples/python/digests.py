"""The checksum by which the examples show that every machine has the same bits."""

import numpy as np

import davit


def digest(tensor: davit.Tensor) -> int:
    """Of the tensor's bytes: 32-bit word i counts 2i + 1 times, modulo 2**64."""
    words = np.frombuffer(tensor.tobytes(), np.uint32)
    return int(words @ np.arange(1, 2 * words.size, 2, dtype=np.uint64))
