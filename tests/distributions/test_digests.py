"""Every distribution has its frozen bits, on every device. digests.py writes them."""

import digests
import pytest
from drawing import GPUS, IS_STAND_IN

FROZEN = digests.frozen()


def runs():
    for name in digests.DRAWS:
        for device in ["cpu", *GPUS]:
            if device == "cpu" or not IS_STAND_IN:
                yield name, device, digests.SHORT
                yield name, device, digests.LONG
            elif device == GPUS[0] and name in digests.IN_ONE_KERNEL:
                yield name, device, digests.SHORT


def test_each_digest_has_its_draw():
    assert list(FROZEN) == list(digests.DRAWS)


@pytest.mark.parametrize(("name", "device", "count"), list(runs()))
def test_bits_are_frozen(name, device, count):
    assert digests.digest(name, device, count) == FROZEN[name][count]
