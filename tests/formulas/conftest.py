import pytest
from buffers import DEVICES
from calling import Caller


@pytest.fixture(params=DEVICES[:2])
def on(request):
    """The CPU, and the first GPU."""
    return Caller(request.param)
