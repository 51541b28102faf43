"""Sharing with a real JAX, whose arrays never change and whose streams are its own."""

import functools

import numpy as np
import pytest
import races
from driver import GPU, delay
from driver import needs_kernels as needs_gpu
from layouts import DTYPES, numbers, read
from numpy.testing import assert_array_equal
from races import COUNT, holds, settled, unknown

import davit

jax = pytest.importorskip("jax", reason="JAX is not installed")
jax.config.update("jax_enable_x64", True)
jnp = jax.numpy


@pytest.fixture(params=["cpu", pytest.param(GPU, marks=needs_gpu)])
def device(request):
    return request.param


def put(values, device):
    return jax.device_put(values, jax.devices(device.partition(":")[0])[0])


@pytest.mark.parametrize("name", [*DTYPES, "bfloat16"])
def test_addresses_and_values_are_equal_both_ways(name, device):
    for shape in [(4, 6), (), (0, 3)]:
        values = numbers(jnp.dtype(name), shape)
        theirs = put(values, device)
        ours = davit.from_dlpack(theirs)
        assert (ours.shape, ours.dtype, str(ours.device)) == (shape, name, device)
        made = ours.to(copy=True)
        handed = jnp.from_dlpack(made)
        assert ours.tobytes() == np.asarray(handed).tobytes() == values.tobytes()
        assert (handed.shape, handed.dtype) == (shape, theirs.dtype)
        if values.size:
            assert ours.address == theirs.unsafe_buffer_pointer()
            assert made.address == handed.unsafe_buffer_pointer()


def test_its_arrays_are_operands_but_no_outs(device):
    theirs, ours = put(np.arange(3.0), device), davit.full(3, 5, "float64", device)
    assert (ours - theirs).tolist() == (-(theirs - ours)).tolist() == [5, 4, 3]
    assert ours[put(np.array([2, 0]), device)].tolist() == [5, 5]
    with pytest.raises(davit.ArgumentError, match="read-only"):
        davit.evaluate("x + 1", x=theirs, out=theirs)


def test_views_reach_jax(device):
    values = numbers("float32")
    ours = davit.asarray(values, device=device, copy=True)
    transposed = jnp.from_dlpack(ours.permute((1, 0)))
    assert_array_equal(transposed, values.T)
    assert_array_equal(read(davit.from_dlpack(transposed)), values.T)
    assert_array_equal(jnp.from_dlpack(ours[::-1]), values[::-1])
    assert_array_equal(jnp.from_dlpack(ours[:, ::2].contiguous()), values[:, ::2])


def test_an_array_is_read_only(device):
    theirs = put(numbers("float32"), device)
    assert davit.from_dlpack(theirs).readonly
    assert davit.from_dlpack_batch([theirs])[0].readonly
    with pytest.raises(ValueError, match="read-only"):
        davit.Rng(3).normal(out=theirs)
    assert_array_equal(read(davit.empty_like(theirs).copy_(theirs)), numbers("float32"))


@functools.partial(jax.jit, donate_argnums=0)
def overwrite(array, source):
    return array * 0 + source


def late(value, seconds):
    """An array for which JAX's stream must wait. It offers no other way to hold that stream up."""
    gate, own = settled(davit.full(COUNT, value, device=GPU), davit.Stream(GPU))
    delay(own.raw, seconds)
    return jnp.from_dlpack(gate.fill_(value, stream=own))


def zeros():
    return put(np.zeros(COUNT, np.float32), GPU).block_until_ready()


def slow_producer(_, seconds, bare):
    theirs, seen, own = settled(zeros(), davit.zeros(COUNT, device=GPU), davit.Stream(GPU))
    address = theirs.unsafe_buffer_pointer()
    theirs = overwrite(theirs, late(7, seconds))
    seen.copy_(unknown(address) if bare else davit.from_dlpack(theirs), stream=own)
    assert theirs.block_until_ready().unsafe_buffer_pointer() == address
    return holds(seen.address, 7)


def slow_davit(_, seconds, bare):
    seen, ours, own = settled(zeros(), davit.zeros(COUNT, device=GPU), davit.Stream(GPU))
    delay(own.raw, seconds)
    ours.fill_(7, stream=own)
    seen = overwrite(seen, jnp.from_dlpack(unknown(ours.address) if bare else ours))
    return holds(seen.block_until_ready().unsafe_buffer_pointer(), 7)


def slow_consumer_then_early_drop(_, seconds, bare):
    (ours,) = settled(davit.full(COUNT, 7, device=GPU))
    theirs = jnp.from_dlpack(unknown(ours.address) if bare else ours)
    seen = theirs + late(0, seconds)
    del ours, theirs
    _next = [davit.full(COUNT, 8, device=GPU) for _ in range(2)]
    return holds(seen.block_until_ready().unsafe_buffer_pointer(), 7)


@needs_gpu
@pytest.mark.parametrize("race", [slow_producer, slow_davit, slow_consumer_then_early_drop])
def test_a_race_is_won_only_by_ordering(race):
    races.assert_order_matters(race, None)
