"""Prices an Asian call by Monte Carlo. Every machine prints the same digits, GPU or not.

The paths are never stored: each is drawn, walked and summed inside one fused kernel.
"""

import argparse
import math

import davit

PRICE = davit.Formula("""
    s = float32(spot)
    total = float32(0)
    for step in range(steps) {
        s *= exp(drift + vol * normal(rng))
        total += s
    }
    payoff = discount * maximum(total / steps - strike, 0)
    mean(payoff), mean(payoff ** 2)
""")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paths", type=int, default=1_000_000)
    paths = parser.parse_args().paths
    if paths < 2:
        parser.error("--paths must be at least 2")

    rate, volatility, steps = 0.03, 0.2, 252
    rng = davit.Rng(seed=42)
    print(f"device: {rng.device} ({rng.device.name})")
    price, square = PRICE(
        spot=100.0,
        strike=105.0,
        drift=(rate - volatility**2 / 2) / steps,
        vol=volatility / math.sqrt(steps),
        # The C library's exp may differ between machines in its last bit.
        discount=davit.evaluate("exp(-rate)", rate=rate).item(),
        steps=steps,
        rng=rng,
        shape=paths,
    )
    error = math.sqrt((square - price**2).item() / (paths - 1))
    print(f"price: {price.item():.7f} +- {error:.4f}")


if __name__ == "__main__":
    main()
