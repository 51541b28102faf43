"""The specification, reimplemented, gives the values that the conformance suite holds Davit to."""

import re
from pathlib import Path

import pytest
import reference

FROZEN = Path(__file__).resolve().parents[1] / "conformance" / "random"
# These are as in the conformance suite: the stream, and each part's position and count.
STREAM = (0x0123456789ABCDEF, 0xFEDCBA9876543210)
PARTS = [(0, 2500), (2**34 - 301, 700), (2**64 - 5001, 301)]
LIMITS = {"INT64_MIN": -(2**63), "INT64_MAX": 2**63 - 1}


def entries(name):
    found = re.findall(r"\{(.*?)\},", (FROZEN / name).read_text(), re.DOTALL)
    assert found
    return [re.findall(r"[-+.\w]+", entry) for entry in found]


def digest(macro, dtype, *texts):
    distribution = macro.removesuffix("_OF")
    if distribution == "INTEGERS":
        parameters = [int(LIMITS.get(text, text)) for text in texts]
        if dtype == "UINT64":
            parameters = [bound % 2**64 for bound in parameters]
    else:
        parameters = [float(text) for text in texts]
    value = 0xCBF29CE484222325
    for position, count in PARTS:
        for byte in reference.draw(STREAM, position, count, distribution, dtype, *parameters):
            value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


@pytest.mark.parametrize("entry", entries("digests.inc"), ids=lambda entry: " ".join(entry[:-1]))
def test_digests(entry):
    assert f"0x{digest(*entry[:-1]):016X}" == entry[-1]


def test_children():
    for index, seed, sequence in entries("children.inc"):
        assert reference.child(STREAM, int(index, 0)) == (int(seed, 0), int(sequence, 0))
