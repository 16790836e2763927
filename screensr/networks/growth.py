"""A larger ITSRN that starts out computing exactly what a smaller one does."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.encoders import ResidualEncoder
from screensr.networks.itsrn import Itsrn
from screensr.networks.layers import fixed_conv


@torch.no_grad()
def grow(small: nn.Module, large: nn.Module) -> None:
    """New blocks go evenly among the old, as identities. Nothing old reads a new channel yet."""
    if not (isinstance(small, Itsrn) and isinstance(large, Itsrn)) or not all(
        isinstance(network.encoder, ResidualEncoder) for network in (small, large)
    ):
        raise ValueError("only an itsrn with the residual encoder can grow")
    old, new = small.encoder.blocks, large.encoder.blocks
    if len(new) < len(old):
        raise ValueError("the initial model has more blocks than the recipe")
    for block in new:
        for parameter in block.get_submodule("project").parameters():
            parameter.zero_()
    pairs = [(block, new[n * len(new) // len(old)]) for n, block in enumerate(old)]
    pairs += [(_stem_for(small, large), large.encoder.stem), (small.head, large.head)]
    if small.gain and large.gain:
        pairs.append((small.gain, large.gain))
    for source, target in [*pairs, *zip(small.doubt, large.doubt, strict=False)]:
        for before, after in zip(source.parameters(), target.parameters(), strict=True):
            if before is small.head.mlp[-1].weight:  # Its rows are (plane, channel, 3, 3).
                _embed(*(weight.view(3, -1, 9 * weight.shape[1]) for weight in (before, after)))
            else:
                _embed(before, after)


def _stem_for(small: Itsrn, large: Itsrn) -> nn.Module:
    """A network that becomes blind reads its five taps from the nine enlarged pixels nearest to
    them. Unlike other growth, this is only a close start."""
    stem = small.encoder.stem
    if small.stride == large.stride:
        return stem
    if small.stride > large.stride:
        raise ValueError("the initial model has a larger stride than the recipe")
    taps = torch.tensor([0, 1, 4, 7, 8])
    enlarged = stem.weight.new_zeros(*stem.weight.shape[:2], 9, 9)
    enlarged[:, :, taps[:, None], taps] = stem.weight
    return fixed_conv(functional.pixel_unshuffle(enlarged, large.stride), stem.bias, 1, 1)


def _embed(before: Tensor, after: Tensor) -> None:
    if any(a > b for a, b in zip(before.shape, after.shape, strict=True)):
        raise ValueError("the initial model is wider than the recipe")
    after[: len(before)] = 0
    after[tuple(map(slice, before.shape))] = before
