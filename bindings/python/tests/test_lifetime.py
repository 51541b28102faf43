import ctypes
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

import davit


def test_an_import_keeps_its_array_until_the_last_view_goes():
    array = np.arange(4)
    alive = weakref.ref(array)
    view = davit.from_dlpack(array)[2:]
    del array
    assert alive() is not None
    del view
    assert alive() is None


def test_a_refused_import_lets_go_of_its_array():
    misaligned = np.zeros(17, np.uint8)[1:].view(np.float64)
    alive = weakref.ref(misaligned)
    with pytest.raises(ValueError, match="align"):
        davit.from_dlpack(misaligned)
    del misaligned
    assert alive() is None


def test_an_export_outlives_an_early_free():
    tensor = davit.full(1 << 20, 5, "uint8", "cpu")
    view, array = tensor[1:], np.from_dlpack(tensor)
    tensor.free()
    davit.trim()
    with pytest.raises(davit.Error) as caught:
        view.tobytes()
    assert caught.value.code == "INVALID_HANDLE"
    assert (array == 5).all()


def test_an_unused_capsule_ends_its_export():
    before = davit.counts().exports
    capsules = [davit.empty(1).__dlpack__(max_version=version) for version in (None, (1, 3))]
    assert davit.counts().exports == before + 2
    capsules.clear()
    assert davit.counts().exports == before


def test_an_owner_is_dropped_from_a_thread_without_the_gil():
    owner = np.arange(6, dtype=np.int16)
    alive = weakref.ref(owner)
    tensor = davit.wrap(owner.ctypes.data, (2,), "int16", strides=(3,), owner=owner, memory="host")
    del owner
    assert np.asarray(tensor).tolist() == [0, 3]
    thread = threading.Thread(target=tensor.free)
    thread.start()
    thread.join()
    assert alive() is None


def test_the_c_handle_is_the_librarys():
    tensor = davit.empty(1, device="cpu")
    release = ctypes.CDLL(davit._native.__file__).davit_release
    release.argtypes, release.restype = [ctypes.c_uint64], ctypes.c_void_p
    assert release(tensor.handle) is None
    assert repr(tensor) == "<Tensor, released>"


def test_python_runs_while_the_library_works():
    tensor, rng = davit.empty(1 << 24, device="cpu"), davit.Rng(1, device="cpu")
    ran = threading.Event()

    def work():
        for _ in range(200):
            rng.normal(out=tensor)
            if ran.is_set():
                return

    interval = sys.getswitchinterval()
    # With no forced switches, this thread runs only when the other gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        ran.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert 0 < rng.position < 200 * tensor.size


AT_EXIT = """
import threading, numpy, davit
owner = numpy.zeros(8)
cycle = [
    davit.from_dlpack(owner),
    davit.wrap(owner.ctypes.data, 8, "float64", owner=owner),
    numpy.from_dlpack(davit.zeros(8, device="cpu")),
    davit.zeros(8).__dlpack__(),
    memoryview(davit.zeros(8, device="cpu")),
    davit.zeros(8).__arrow_c_device_array__(),
    davit.Stream(),
    davit.Context("cpu"),
]
cycle[-1].on_teardown(lambda: None)
cycle.append(cycle)
davit.set_log(lambda level, message: None)
davit.device().__enter__()

def work(rng, tensor):
    while True:
        rng.normal(out=tensor)

def drop():
    # free() lets go of the GIL, which the deleters then ask for.
    while True:
        davit.from_dlpack(owner).free()
        davit.asarray(bytearray(8)).free()

threading.Thread(target=drop, daemon=True).start()
for size in (16, 1 << 16):
    arguments = davit.Rng(1, device="cpu"), davit.empty(size, device="cpu")
    threading.Thread(target=work, args=arguments, daemon=True).start()
"""


def test_exit_is_quiet_with_objects_alive_and_threads_at_work():
    run = subprocess.run([sys.executable, "-c", AT_EXIT], capture_output=True, timeout=60)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
