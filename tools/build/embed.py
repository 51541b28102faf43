#!/usr/bin/env python3
"""Writes a fatbin as C++ that defines davit::cuda::NAME_fatbin. Usage: embed.py NAME IN OUT."""

import sys
from pathlib import Path

BYTES_PER_LINE = 64


def main(name: str, fatbin: str, output: str) -> None:
    image = Path(fatbin).read_bytes()
    # A string literal compiles far faster than a list of numbers.
    lines = (
        '"\\x' + image[start : start + BYTES_PER_LINE].hex("-").replace("-", "\\x") + '"'
        for start in range(0, len(image), BYTES_PER_LINE)
    )
    head = f"namespace davit::cuda {{\nalignas(16) extern const unsigned char {name}_fatbin[] =\n"
    Path(output).write_text(head + "\n".join(lines) + ";\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
