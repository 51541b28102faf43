"""Writes lib/ops/random/sobol_numbers.inc from SciPy's copy of Joe and Kuo's direction numbers."""

import base64
import textwrap
from importlib.resources import files
from pathlib import Path

import numpy

DIMENSIONS = 4096
ROOT = Path(__file__).resolve().parents[2]
HEAD = f"""\
// Sobol direction numbers for dimensions 2 to {DIMENSIONS}, from new-joe-kuo-6.21201.
// Copyright (c) 2008, Frances Y. Kuo and Stephen Joe. All rights reserved.
// The conditions of use and the disclaimer are in NOTICE.txt, at the top of the project.
//
// Written by tools/math/sobol_numbers.py. It is one run of bits in base 64, highest first. Each
// dimension has 17 bits of its polynomial, and then each m(k) in k - 1 bits, less its lowest.
// clang-format off
"""


def main() -> None:
    with (files("scipy.stats") / "_sobol_direction_numbers.npz").open("rb") as file:
        source = numpy.load(file)
        rows = list(zip(source["poly"].tolist(), source["vinit"].tolist(), strict=True))
    bits = ""
    for polynomial, initial in rows[1:DIMENSIONS]:
        bits += f"{polynomial:017b}"
        bits += "".join(f"{initial[k] >> 1:0{k}b}" for k in range(1, polynomial.bit_length() - 1))
    bits += "0" * (-len(bits) % 24)
    letters = base64.b64encode(int(bits, 2).to_bytes(len(bits) // 8, "big")).decode()
    lines = "".join(f'"{line}",\n' for line in textwrap.wrap(letters, 96))
    (ROOT / "lib/ops/random/sobol_numbers.inc").write_text(HEAD + lines)


if __name__ == "__main__":
    main()
