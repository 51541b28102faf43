"""Draws normal numbers on the best device, for NumPy. Every machine prints one digest."""

import numpy as np

import davit

noise = davit.Rng(seed=42).normal((8192, 8192))
print(f"device: {noise.device} ({noise.device.name})")

# On the CPU neither step copies. From a GPU, torch.from_dlpack(noise) would not either.
array = np.from_dlpack(noise.to("cpu"))

# Word i counts 2i + 1 times, modulo 2**64.
words = array.view(np.uint32).ravel()
print(f"digest: {words @ np.arange(1, 2 * words.size, 2, dtype=np.uint64):016x}")
