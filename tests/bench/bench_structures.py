"""Moving a state_dict and feeding batches beside PyTorch, with the examples' own code."""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from harness import Row, Skip, gpu, peer

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "python"


def _example(name: str) -> ModuleType:
    sys.path.append(str(EXAMPLES))
    return importlib.import_module(name)


def _state_dict() -> Row:
    example = _example("load_resnet50")
    state = example.random_resnet50()
    loads = example.load_with_davit, example.load_with_torch
    if not example.are_equal(*(load(state) for load in loads)):
        raise AssertionError("the state_dicts differ")
    ours, theirs = (1 / example.seconds_to_load(load, state)[1] for load in loads)
    return Row("load a ResNet-50 state_dict", ours, "/s", "PyTorch", theirs, at_least=3)


def _feed() -> Iterator[Row]:
    example = _example("image_feed")
    batches = example.random_batches(256, 32)
    if not example.are_equal(batches[:8]):
        raise AssertionError("the batches differ")
    for work, use, target in (("feed", example.drain, 3), ("train on", example.train, None)):
        rates = {
            name: 1 / example.seconds_per_batch(use, feed, batches)
            for name, feed in example.FEEDS.items()
        }
        ours = rates.pop("Davit")
        title = f"{work} batches of 256 images, u8 NHWC to f32 NCHW"
        for name, theirs in rates.items():
            yield Row(title, ours, "/s", name, theirs, target if name == "PyTorch" else None)


def rows() -> Iterator[Row | Skip]:
    if gpu() is None:
        yield Skip("structures", "there is no GPU")
    elif peer("torch") is None:
        yield Skip("structures", "PyTorch is not installed")
    else:
        yield _state_dict()
        yield from _feed()
