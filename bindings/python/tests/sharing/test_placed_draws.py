"""Draws whose arrays, `out` and stream are not all in one place."""

import numpy as np
import pytest
from driver import GPU, needs_gpu

import davit

pytestmark = needs_gpu


@pytest.mark.parametrize("name", ["gamma", "permutation"])
def test_an_array_and_an_out_may_lie_on_either_side(name):
    given, stream = np.arange(1.0, 9.0), davit.Stream(GPU)
    expected = getattr(davit.Rng(1, device="cpu"), name)(given, out=np.empty(8)).tolist()
    for array, out in [
        (davit.asarray(given, device=GPU), np.empty(8)),
        (given, davit.empty(8, "float64", GPU)),
    ]:
        draw = getattr(davit.Rng(1, device="cpu"), name)
        assert draw(array, out=out, stream=stream).tolist() == expected


@pytest.mark.parametrize("name", ["gamma", "permutation"])
def test_two_contexts_are_refused_before_the_draw(name):
    rng, other = davit.Rng(1, device=GPU), davit.Context(GPU)
    with pytest.raises(ValueError, match="out is in"):
        getattr(rng, name)(
            davit.asarray([1.0, 2.0], device=GPU), out=davit.empty(2, "float64", other)
        )
    assert rng.position == 0
    other.close()
