"""Four formulas on the best device. Every machine prints the same, as does ../c/formulas.c.

python formulas.py [PATHS]
"""

import sys

from digests import digest

import davit


def show(name: str, result: davit.Tensor) -> None:
    print(f"{name}: {digest(result):016x}")


paths = int(sys.argv[1]) if len(sys.argv) > 1 else 10**7
rng = davit.Rng(seed=42)
print(f"device: {rng.device} ({rng.device.name})")

# One pass converts, normalises and puts the channels first.
images = rng.bits((16, 224, 224, 3), "uint8")
mu = davit.asarray([0.485, 0.456, 0.406], "float32", rng.device).reshape(3, 1, 1)
sigma = davit.asarray([0.229, 0.224, 0.225], "float32", rng.device).reshape(3, 1, 1)
x = images.permute((0, 3, 1, 2))
show("images", davit.evaluate("(x / 255 - mu) / sigma", x=x, mu=mu, sigma=sigma))

# A reduction's result can be used again.
softmax = "e = exp(x - max(x, axis=-1, keepdims=true)); e / sum(e, axis=-1, keepdims=true)"
show("softmax", davit.evaluate(softmax, x=rng.normal((256, 1000))))

# No path is ever in memory.
price = davit.Formula("""
    s = float32(spot)
    for step in range(steps) { s = s * exp(drift + vol * normal(rng)) }
    mean(maximum(s - strike, 0))""")
value = price(spot=100.0, strike=105.0, drift=1e-4, vol=0.0126, steps=252, rng=rng, shape=(paths,))
show(f"a price of {value.item():.4f}", value)

# A batch of rows from a data set.
table = rng.uniform((10_000, 784))
order = rng.integers(0, 10_000, 1024)
rows = order[:256, None]
show("batch", davit.evaluate("table[rows, index(1)]", table=table, rows=rows, shape=(256, 784)))
