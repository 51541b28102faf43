"""Normalises a data set, then shuffles and batches it for two epochs.

It prints the same on every device, and in every language.
"""

from digests import digest

import davit

SAMPLES, BATCH_SIZE, EPOCHS = 2048, 256, 2

# Gives each channel a mean of 0 and a deviation of 1.
normalise = davit.Formula("""
    x = float32(images) / 255
    mu = mean(x, axis=(0, 2, 3), keepdims=true)
    sigma = std(x, axis=(0, 2, 3), keepdims=true)
    (x - mu) / sigma, mu""")

rng = davit.Rng(seed=7)
print(f"device: {rng.device} ({rng.device.name})")

images = rng.bits((SAMPLES, 8, 8, 3), "uint8")
labels = rng.integers(0, 10, SAMPLES, "int32")
normalised, mu = normalise(images=images.permute(0, 3, 1, 2))
print("mean:", *(f"{mean:.6f}" for mean in mu.reshape(3).tolist()))

running = batches = 0
for _ in range(EPOCHS):
    order = rng.permutation(SAMPLES)
    for first in range(0, SAMPLES, BATCH_SIZE):
        rows = order[first : first + BATCH_SIZE]
        # Where a model would train on the batch, this adds it to a digest.
        for batch in (normalised[rows], labels[rows]):
            running = (running * 31 + digest(batch)) % 2**64
        batches += 1
print(f"batches: {batches}")
print(f"digest: {running:016x}")
