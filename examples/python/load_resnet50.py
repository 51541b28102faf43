"""Loads a ResNet-50 state_dict from ordinary memory onto the GPU, beside plain PyTorch.

The baseline is PyTorch's quickest one-liner: `to(device, non_blocking=True)` for each tensor. Both
ways start from the same tensors, end with PyTorch tensors, and are timed until the data has
arrived, after a warm-up that lets each keep its memory. The first, cold load is shown too.
"""

import argparse
import statistics
import sys
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

import davit

State = dict[str, torch.Tensor]


def load_with_davit(state: State) -> State:
    moved: State = davit.to(state, "cuda")
    return moved


def load_with_torch(state: State) -> State:
    return {name: tensor.to("cuda", non_blocking=True) for name, tensor in state.items()}


def convolutions() -> Iterator[tuple[str, str, tuple[int, int, int, int]]]:
    """ResNet-50's, each with the name of its batch norm and the shape of its weight."""
    yield "conv1", "bn1", (64, 3, 7, 7)
    inputs = 64
    for layer, (width, blocks) in enumerate([(64, 3), (128, 4), (256, 6), (512, 3)], 1):
        for block in range(blocks):
            at = f"layer{layer}.{block}"
            yield f"{at}.conv1", f"{at}.bn1", (width, inputs, 1, 1)
            yield f"{at}.conv2", f"{at}.bn2", (width, width, 3, 3)
            yield f"{at}.conv3", f"{at}.bn3", (4 * width, width, 1, 1)
            if block == 0:
                yield f"{at}.downsample.0", f"{at}.downsample.1", (4 * width, inputs, 1, 1)
            inputs = 4 * width


def random_resnet50() -> State:
    """The names and shapes of torchvision's model, with random values."""
    state: State = OrderedDict()
    for convolution, norm, shape in convolutions():
        state[f"{convolution}.weight"] = torch.randn(shape)
        for name in ("weight", "bias", "running_mean", "running_var"):
            state[f"{norm}.{name}"] = torch.rand(shape[0])
        state[f"{norm}.num_batches_tracked"] = torch.randint(1 << 20, ())
    state["fc.weight"], state["fc.bias"] = torch.randn(1000, 2048), torch.randn(1000)
    return state


def seconds_to_load(load: Callable[[State], State], state: State) -> tuple[float, float]:
    """The first load's time, and the median of those after the warm-up."""
    times = []
    for _ in range(25):
        torch.cuda.synchronize()
        start = time.perf_counter()
        loaded = load(state)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
        del loaded
    return times[0], statistics.median(times[4:])


def are_equal(ours: State, theirs: State) -> bool:
    return list(ours) == list(theirs) and all(
        tensor.dtype == theirs[name].dtype and torch.equal(tensor, theirs[name])
        for name, tensor in ours.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", nargs="?", type=Path, help="a saved state_dict to load")
    path = parser.parse_args().checkpoint
    if not torch.cuda.is_available():
        sys.exit("error: this example needs a GPU")
    state = torch.load(path, "cpu", weights_only=True) if path else random_resnet50()
    size = sum(tensor.nbytes for tensor in state.values())
    print(f"{len(state)} tensors, {size / 1e6:.1f} MB, to {davit.device('cuda').name}")

    their_first, theirs = seconds_to_load(load_with_torch, state)
    our_first, ours = seconds_to_load(load_with_davit, state)
    print(f"PyTorch {theirs * 1e3:6.2f} ms (first load {their_first * 1e3:.0f} ms)")
    print(f"Davit   {ours * 1e3:6.2f} ms (first load {our_first * 1e3:.0f} ms)")
    print(f"Davit is {theirs / ours:.1f} times as fast.")
    if not are_equal(load_with_davit(state), load_with_torch(state)):
        sys.exit("error: the results differ")
    print("The results are equal.")


if __name__ == "__main__":
    main()
