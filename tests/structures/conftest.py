import gc
import os

import pytest

import davit

GPUS = [str(device) for device in davit.devices("gpu")]
NO_GPU = pytest.param(None, marks=pytest.mark.skip(reason="needs a GPU"))
if os.environ.get("DAVIT_TEST_DRIVER") in ("real", "stand-in"):
    assert GPUS, "DAVIT_TEST_DRIVER promises a GPU"


@pytest.fixture(params=["cpu", *GPUS[:1]])
def device(request):
    return davit.device(request.param)


@pytest.fixture(params=GPUS[-1:] or [NO_GPU])
def gpu(request):
    return davit.device(request.param)


def _held():
    counts = davit.counts()
    return counts.handles, counts.exports


@pytest.fixture(autouse=True)
def _nothing_leaks(request):
    failures = request.session.testsfailed
    before = _held()
    yield
    davit.synchronize()
    if _held() != before:
        gc.collect()
        davit.synchronize()
    # A failure's traceback keeps its objects alive.
    if request.session.testsfailed == failures:
        assert all(now <= then for now, then in zip(_held(), before, strict=True)), davit.report()
