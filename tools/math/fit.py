"""Fits the polynomials of the math functions, and writes their header. Needs mpmath.

Each is the shortest that meets its tolerance in fits.py. The results of the functions are frozen,
so this is for adding one: it must leave the coefficients that exist as they are.
"""

import re
import subprocess
from pathlib import Path

import mpmath as mp
from fits import Fit, Real, fits

HEADER = Path(__file__).resolve().parents[2] / "include/davit/numeric/math/polynomials.hpp"
OPENING = """\
// The polynomials of the math functions. Written by tools/math/fit.py: do not edit.
#ifndef DAVIT_NUMERIC_MATH_POLYNOMIALS_HPP
#define DAVIT_NUMERIC_MATH_POLYNOMIALS_HPP

#include <davit/numeric/math/number.hpp>

namespace davit::numeric::math::detail {
"""
ENTRY = """
/// {meaning}.
template <class N>
DAVIT_NUMERIC N {name}(N x) {{
  if constexpr (N::is_f32) return horner(x, {f32});
  else return horner(x, {f64});
}}
"""
CLOSING = "\n} // namespace davit::numeric::math::detail\n\n#endif\n"
POINTS = 160
MOST_TERMS = 40


class Problem:
    """A fit at Chebyshev points. Lawson's reweighting takes least squares towards minimax."""

    def __init__(self, fit: Fit) -> None:
        low, high = map(mp.mpf, fit.interval)
        turns = [mp.cospi((i + mp.mpf(0.5)) / POINTS) for i in range(POINTS)]
        points = [(low + high + (high - low) * turn) / 2 for turn in turns]
        weights = [abs(fit.weight(x)) for x in points]
        self.targets = [w * fit.target(x) for x, w in zip(points, weights, strict=True)]
        self.rows = [
            [w * x**k for k in range(MOST_TERMS)] for x, w in zip(points, weights, strict=True)
        ]

    def errors(self, terms: list[Real]) -> list[Real]:
        pairs = zip(self.rows, self.targets, strict=True)
        return [abs(mp.fdot(row[: len(terms)], terms) - target) for row, target in pairs]

    def _equations(self, count: int, shares: list[Real]) -> list[list[Real]]:
        """The normal equations, reduced so that the k-th has only the first k + 1 terms."""
        columns = [[row[k] for row in self.rows] for k in range(count)]
        shared = [[s * v for s, v in zip(shares, column, strict=True)] for column in columns]
        moments = [mp.fdot(shared[k // 2], columns[k - k // 2]) for k in range(2 * count - 1)]
        rows = [[*moments[k : k + count], mp.fdot(shared[k], self.targets)] for k in range(count)]
        for k in reversed(range(count)):
            for j in range(k):
                factor = rows[j][k] / rows[k][k]
                rows[j] = [a - factor * b for a, b in zip(rows[j], rows[k], strict=True)]
        return rows

    def solve(self, count: int, precision: int, rounds: int) -> tuple[Real, list[Real]]:
        """The worst error and the terms. Each term makes up for the rounding of those before."""
        shares = [mp.mpf(1)] * POINTS
        tries = []
        for _ in range(rounds):
            terms: list[Real] = []
            for k, row in enumerate(self._equations(count, shares)):
                exact = (row[-1] - mp.fdot(row[:k], terms)) / row[k]
                terms.append(mp.fadd(exact, 0, prec=precision))
            errors = self.errors(terms)
            worst = max(errors)
            tries.append((worst * 2**precision, terms))
            shares = [s * (e / worst + 0.05) for s, e in zip(shares, errors, strict=True)]
        return min(tries)


def shortest(fit: Fit, precision: int) -> str:
    problem = Problem(fit)
    for count in range(2, MOST_TERMS + 1):
        # Reweighting gains less than this, so a worse start is not worth its time.
        if problem.solve(count, precision, 1)[0] > 5 * fit.tolerance:
            continue
        error, terms = problem.solve(count, precision, 16)
        print(f"{fit.name}, {precision} bits: {count} terms err by {float(error):.3f}")
        if error <= fit.tolerance:
            return ", ".join(re.sub(r"\.?0*p", "p", float(term).hex()) for term in terms)
    raise SystemExit(f"{fit.name} cannot meet its tolerance")


def main() -> None:
    mp.mp.prec = 400
    entries = [
        ENTRY.format(name=a.name, meaning=a.meaning, f32=shortest(a, 24), f64=shortest(b, 53))
        for a, b in zip(fits(is_f32=True), fits(is_f32=False), strict=True)
    ]
    HEADER.write_text(OPENING + "".join(entries) + CLOSING)
    subprocess.run(["clang-format", "-i", HEADER], check=True)


if __name__ == "__main__":
    main()
