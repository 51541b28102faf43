"""Prices an Asian call, which pays on a share's average price, with its standard error.

It prints the same on every device, and in every language.

python asian_option.py [PATHS]
"""

import math
import sys

from digests import digest

import davit

# Written for one path. No step of a path is ever in memory.
asian_call = davit.Formula("""
    s = float32(spot); total = float32(0)
    for step in range(steps) {
        s = s * exp(drift + vol * normal(rng))
        total = total + s
    }
    payoff = discount * maximum(total / steps - strike, 0)
    payoff, mean(payoff), std(payoff, ddof=1)""")

count = sys.argv[1] if len(sys.argv) > 1 else "1000000"
if not count.isdecimal() or int(count) < 2:
    sys.exit("error: PATHS must be a whole number, at least 2")
paths = int(count)
rng = davit.Rng(seed=42)
print(f"device: {rng.device} ({rng.device.name})")

# One year in 64 steps, at 5% interest and 20% volatility.
market = {"spot": 100.0, "drift": 0.00046875, "vol": 0.025, "discount": 0.951229424500714}
payoff, price, deviation = asian_call(market, strike=100.0, steps=64, rng=rng, shape=paths)
print(f"price: {price.item():.4f} +- {deviation.item() / math.sqrt(paths):.4f}")
print(f"digest: {digest(payoff):016x}")
