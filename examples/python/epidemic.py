"""Simulates an epidemic in a town a million times. Every machine prints the same, GPU or not.

Each day some of the susceptible are infected, and some of the infected recover: a stochastic SIR
model. All the days of a path run inside one fused kernel, and only the summaries are stored.
"""

import argparse

import davit

EPIDEMIC = davit.Formula("""
    susceptible = int32(people - first_cases)
    infected = int32(first_cases)
    peak = infected
    for day in range(days) {
        risk = -expm1(-contacts * float32(infected) / people)
        infections = binomial(rng, susceptible, risk, dtype=int32)
        recoveries = binomial(rng, infected, recovery, dtype=int32)
        susceptible -= infections
        infected += infections - recoveries
        peak = maximum(peak, infected)
    }
    cases = people - susceptible
    spread = cases > people // 10
    sum(spread), sum(where(spread, cases, 0)), sum(where(spread, peak, 0))
""")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paths", type=int, default=1_000_000)
    paths = parser.parse_args().paths
    if paths < 1:
        parser.error("--paths must be at least 1")

    rng = davit.Rng(seed=42)
    print(f"device: {rng.device} ({rng.device.name})")
    # A case infects 0.5 others a day for 4 days, on average, so the reproduction number is 2.
    town = {"people": 1000, "first_cases": 2, "contacts": 0.5, "recovery": 0.25, "days": 100}
    outbreaks, cases, peaks = (total.item() for total in EPIDEMIC(town, rng=rng, shape=paths))
    print(f"outbreaks: {outbreaks} of {paths}")
    if outbreaks:
        print(f"cases in an outbreak: {cases / outbreaks:.4f}")
        print(f"infected at its peak: {peaks / outbreaks:.4f}")


if __name__ == "__main__":
    main()
