"""Feeds uint8 NHWC images from NumPy to a training loop as float32 NCHW, beside plain PyTorch.

The baseline, plain PyTorch, sends the bytes and not floats, without blocking, and permutes and
converts them on the GPU in one kernel. PyTorch tuned with `pin_memory()` is timed too: it also
avoids the driver's slow path for ordinary memory, and does so on the loop's own thread. All feeds
read the same batches in ordinary memory.
"""

import argparse
import functools
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import numpy.typing as npt
import torch

import davit

HostBatch = tuple[npt.NDArray[np.uint8], npt.NDArray[np.int64]]
Batch = tuple[torch.Tensor, torch.Tensor]
Feed = Callable[[Iterable[HostBatch]], Iterator[Batch]]

CLASSES = 10


def feed_with_davit(batches: Iterable[HostBatch]) -> Iterator[Batch]:
    # The transpose is only a view. The GPU rearranges and converts the bytes as they arrive.
    views = ((images.transpose(0, 3, 1, 2), labels) for images, labels in batches)
    return davit.prefetch(views, "cuda", {"uint8": "float32"}, into=torch, contiguous=True)


def feed_with_torch(batches: Iterable[HostBatch], pin: bool = False) -> Iterator[Batch]:
    for batch in batches:
        tensors = (torch.from_numpy(array) for array in batch)
        images, labels = ((x.pin_memory() if pin else x).cuda(non_blocking=True) for x in tensors)
        nchw = images.permute(0, 3, 1, 2)
        yield nchw.to(torch.float32, memory_format=torch.contiguous_format), labels


FEEDS: dict[str, Feed] = {
    "PyTorch": feed_with_torch,
    "PyTorch, pinning": functools.partial(feed_with_torch, pin=True),
    "Davit": feed_with_davit,
}


def random_batches(size: int, steps: int) -> list[HostBatch]:
    """Eight different batches in turn, which is more than the processor's caches hold."""
    rng = np.random.default_rng(0)
    distinct = [
        (rng.integers(0, 256, (size, 224, 224, 3), np.uint8), rng.integers(0, CLASSES, size))
        for _ in range(8)
    ]
    return list(itertools.islice(itertools.cycle(distinct), steps))


def drain(feed: Iterator[Batch]) -> None:
    for _ in feed:
        pass


def train(feed: Iterator[Batch]) -> torch.Tensor:
    """Trains a small network from a fixed start, and gives each step's loss."""
    torch.manual_seed(0)
    layers = [torch.nn.Conv2d(3, 32, 16, 16), torch.nn.ReLU(), torch.nn.Flatten()]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(32 * 14 * 14, CLASSES)).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    losses = []
    for images, labels in feed:
        loss = torch.nn.functional.cross_entropy(model(images / 255), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses)


def seconds_per_batch(
    use: Callable[[Iterator[Batch]], object], feed: Feed, batches: list[HostBatch]
) -> float:
    """The median of three epochs, after one to warm up."""
    times = []
    for _ in range(4):
        torch.cuda.synchronize()
        start = time.perf_counter()
        use(feed(batches))
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) / len(batches)


def are_equal(batches: list[HostBatch]) -> bool:
    for ours, theirs in zip(feed_with_davit(batches), feed_with_torch(batches), strict=True):
        for x, y in zip(ours, theirs, strict=True):
            if x.dtype != y.dtype or x.stride() != y.stride() or not torch.equal(x, y):
                return False
    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        return bool(torch.equal(train(feed_with_davit(batches)), train(feed_with_torch(batches))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=256, help="images in a batch")
    parser.add_argument("--steps", type=int, default=48, help="batches in an epoch")
    options = parser.parse_args()
    if options.batch < 1 or options.steps < 1:
        parser.error("--batch and --steps must be at least 1")
    if not torch.cuda.is_available():
        sys.exit("error: this example needs a GPU")
    batches = random_batches(options.batch, options.steps)
    print(f"batches of {options.batch} x 224 x 224 x 3, to {davit.device('cuda').name}")

    for title, use in (("The feed alone", drain), ("With training", train)):
        print(f"{title}, for each batch:")
        times = {name: seconds_per_batch(use, feed, batches) for name, feed in FEEDS.items()}
        ours = times.pop("Davit")
        print(f"  {'Davit':16} {ours * 1e3:6.2f} ms")
        for name, theirs in times.items():
            print(f"  {name:16} {theirs * 1e3:6.2f} ms; Davit is {theirs / ours:.1f} times as fast")
    if not are_equal(batches):
        sys.exit("error: the results differ")
    print("The results are equal.")


if __name__ == "__main__":
    main()
