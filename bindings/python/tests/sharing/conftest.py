import driver
import pytest

import davit


@pytest.fixture
def foreign():
    stream = driver.ForeignStream()
    yield stream
    davit.synchronize()
    stream.destroy()
