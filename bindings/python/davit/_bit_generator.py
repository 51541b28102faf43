"""An Rng as a true NumPy bit generator, for code that copies, pickles or spawns its generator."""

from collections.abc import Mapping
from typing import Any

import numpy

from davit._native import Rng


class BitGenerator(numpy.random.BitGenerator):
    """Draws from `rng`, and moves it on. A spawned child has an Rng of its own."""

    def __init__(self, seed: Rng | numpy.random.SeedSequence) -> None:
        if isinstance(seed, Rng):
            self.rng = seed
            seed = numpy.random.SeedSequence([seed.seed, seed.sequence, seed.position])
        else:
            first, second = seed.generate_state(2, numpy.uint64).tolist()
            self.rng = Rng(first, second, "cpu")
        super().__init__(seed)
        # The lock holds the state that NumPy's pointer is about to name.
        self._lock: Any = self.rng.lock
        self._lock._serve(self.capsule)

    @property
    def lock(self) -> Any:  # type: ignore[override]
        return self._lock

    @property
    def state(self) -> Mapping[str, Any]:
        rng = self.rng.clone()
        numbers = {"seed": rng.seed, "sequence": rng.sequence, "position": rng.position}
        return {"bit_generator": "Davit", "state": numbers}

    @state.setter
    def state(self, value: Any) -> None:
        if not isinstance(value, dict) or value.get("bit_generator") != "Davit":
            raise ValueError("this is not the state of one of Davit's bit generators")
        numbers = value["state"]
        with self.lock:
            self.rng._set_state(numbers["seed"], numbers["sequence"], numbers["position"])

    # NumPy's own takes the base class's lock.
    def random_raw(self, size: Any = None, output: Any = True) -> Any:
        with self.lock:
            return super().random_raw(size, output)

    def __reduce__(self) -> Any:
        return BitGenerator, (self.rng,), self.__getstate__()
