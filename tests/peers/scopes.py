"""What holds inside a stream scope of PyTorch or CuPy. A peer is as in races.py.

Each case keeps the default stream busy, so that a call which ran there would come too late.
"""

import numpy as np
from driver import GPU, delay
from races import COUNT, DEFAULT_STREAM, holds, settled

import davit

SEVENS = np.full(COUNT, 7, np.float32)


def _writes():
    source = davit.asarray(SEVENS, device=GPU)
    return [
        lambda tensor: tensor.fill_(7),
        lambda tensor: tensor[:].copy_(source),
        lambda tensor: tensor.__setitem__(..., 7),
        lambda tensor: davit.Rng(3).normal(out=tensor, mean=7, std=0),
        lambda tensor: tensor.copy_(davit.full(COUNT, 7, "int32", GPU).to(dtype="float32")),
        lambda tensor: davit.evaluate("x + 7", x=tensor, out=tensor),
        lambda tensor: davit.evaluate("7", out=tensor, device="cpu"),
        lambda tensor: tensor.__iadd__(SEVENS),
        lambda tensor: tensor.copy_(source.max() * 1),
    ]


def a_write_to_an_import_comes_before_the_peers_read(peer):
    with peer.side():
        for write in _writes():
            # The first turn loads the kernels, which waits for the whole GPU.
            for seconds in (0, 0.05):
                theirs, seen = settled(peer.full(0), peer.full(0))
                delay(DEFAULT_STREAM, seconds)
                write(davit.asarray(theirs))
                peer.copy(seen, theirs)
                assert holds(peer.address(seen), 7)


def a_write_to_an_export_comes_before_the_peers_read(peer):
    with peer.side():
        for seconds in (0, 0.05):
            ours, seen = settled(davit.zeros(COUNT, device=GPU), peer.full(0))
            theirs = peer.adopt(ours)
            delay(DEFAULT_STREAM, seconds)
            ours.fill_(7)
            peer.copy(seen, theirs)
            assert holds(peer.address(seen), 7)


def a_read_comes_after_the_peers_write(peer):
    reads = [
        lambda tensor: tensor[0].item(),
        lambda tensor: tensor[:1].tolist()[0],
        lambda tensor: np.asarray(tensor.to("cpu"))[0],
        lambda tensor: np.from_dlpack(tensor, device="cpu")[0],
        lambda tensor: davit.to_batch([tensor], "cpu")[0][0].item(),
        lambda tensor: (tensor + 0).min().item(),
        lambda tensor: tensor[[0]].item(),
        lambda tensor: davit.evaluate("min(x)", x=tensor, device="cpu").item(),
    ]
    with peer.side() as side:
        for read in reads:
            (theirs,) = settled(peer.full(0))
            ours = davit.asarray(theirs)
            # Loading the kernels waits for the whole GPU.
            read(ours)
            delay(side)
            peer.fill(theirs, 7)
            assert read(ours) == 7


def a_raw_address_and_an_event_follow_the_peers_work(peer):
    with peer.side() as side:
        theirs, own = settled(peer.full(0), davit.Stream(GPU))
        delay(side, 0.1)
        peer.fill(theirs, 7)
        assert not davit.Event(GPU).done()
        ours = davit.wrap(peer.address(theirs), COUNT, "float32", owner=theirs)
        assert ours.tobytes(stream=own) == SEVENS.tobytes()


def an_operand_goes_back_to_its_allocator_at_once(peer):
    rng = davit.Rng(3)
    with peer.side() as side:
        rng.normal(out=peer.full(0))
        davit.synchronize()
        delay(side, 0.2)
        addresses = {peer.address(rng.normal(out=peer.full(0))) for _ in range(8)}
        assert not davit.Event(GPU).done()
        assert len(addresses) == 1


def a_formula_on_another_stream_is_in_order_with_the_peers_arrays(peer):
    with peer.side() as side:
        for seconds in (0, 0.05):
            x, out, seen, own = settled(peer.full(0), peer.full(0), peer.full(0), davit.Stream(GPU))
            delay(side, seconds)
            peer.fill(x, 3)
            delay(own.raw, 2 * seconds)
            assert davit.evaluate("2 * x + 1", x=x, out=out, stream=own) is out
            peer.copy(seen, out)
            assert holds(peer.address(seen), 7)


def an_operator_takes_the_peers_array_on_either_side(peer):
    with peer.side():
        ours, theirs = davit.full(COUNT, 10, device=GPU), peer.full(3)
        for result, expected in [(ours - theirs, 7), (theirs - ours, -7)]:
            assert (davit.asarray(result) == expected).all()
        address = peer.address(theirs)
        theirs += ours
        assert (peer.address(theirs), holds(address, 13)) == (address, True)


CASES = [
    a_formula_on_another_stream_is_in_order_with_the_peers_arrays,
    an_operator_takes_the_peers_array_on_either_side,
    a_write_to_an_import_comes_before_the_peers_read,
    a_write_to_an_export_comes_before_the_peers_read,
    a_read_comes_after_the_peers_write,
    a_raw_address_and_an_event_follow_the_peers_work,
    an_operand_goes_back_to_its_allocator_at_once,
]
