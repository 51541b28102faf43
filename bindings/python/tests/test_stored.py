"""Generators as Davit 1.0 stored them. These bytes came from that release, and never change."""

import hashlib
import pickle

import pytest

import davit

SAVED = "44524e4701000000985a125bde5bb23ef357d93953de4d000500000000000000f2c7a883f2c47cb2"
PICKLED = {
    2: (
        "80026364617669742e5f6e61746976650a526e670a710029817101635f636f646563730a656e636f64650a71"
        "02583500000044524e4701000000c2985a125bc39e5bc2b23ec3b357c3993953c39e4d000500000000000000"
        "c3b2c387c2a8c283c3b2c3847cc2b2710358060000006c6174696e3171048671055271065803000000637075"
        "7107867108622e"
    ),
    5: (
        "80059550000000000000008c0d64617669742e5f6e6174697665948c03526e67949394298194432844524e47"
        "01000000985a125bde5bb23ef357d93953de4d000500000000000000f2c7a883f2c47cb2948c036370759486"
        "94622e"
    ),
}


def assert_draws_as_it_did(rng):
    draws = [rng.bits(1001), rng.normal(1001), rng.normal(1001, dtype="float64")]
    draws += [rng.uniform(1001), rng.integers(-5, 1000, 1001), rng.bernoulli(0.3, 1001)]
    digest = hashlib.sha256(b"".join(draw.tobytes() for draw in draws)).hexdigest()
    assert digest == "33b13b7444d5c75b9a184ec52b903f161fe288a41f2702232e9092b85450e6c5"
    assert rng.position == 8015


def test_a_saved_generator_draws_the_same(device):
    assert_draws_as_it_did(davit.Rng.load(bytes.fromhex(SAVED), device))


@pytest.mark.parametrize("protocol", PICKLED)
def test_a_pickled_generator_draws_the_same(protocol):
    assert_draws_as_it_did(pickle.loads(bytes.fromhex(PICKLED[protocol])))


def test_a_generator_pickled_on_a_missing_gpu_loads_on_the_default_device():
    rng = pickle.loads(bytes.fromhex(PICKLED[2]).replace(b"\3\0\0\0cpu", b"\7\0\0\0cuda:99"))
    assert rng.device == davit.device()
    assert_draws_as_it_did(rng)
