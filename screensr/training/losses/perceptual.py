"""Distances between the features of VGG-16, whose weights download on first use."""

import torch
from torch import Tensor

from screensr.networks.perceptual import load_lpips
from screensr.networks.precision import mixed_precision
from screensr.training.losses.pair import Pair, Picture


def _signed(picture: Picture) -> Tensor:
    return (2 * picture.rgb() - 1).contiguous(memory_format=torch.channels_last)


def lpips(pair: Pair) -> Tensor:
    network, (made, true) = load_lpips(pair.area.device), map(_signed, (pair.made, pair.true))
    with mixed_precision(made.device):
        distance: Tensor = network(made, true)
    return distance.float().mean()


def vgg(pair: Pair) -> Tensor:
    """L1 after the first three stages."""
    network = load_lpips(pair.area.device)
    made, true = (
        network.get_submodule("scaling_layer")(_signed(p)) for p in (pair.made, pair.true)
    )
    total: Tensor = made.new_zeros(())
    with mixed_precision(made.device):
        for stage in (1, 2, 3):
            made, true = map(network.get_submodule(f"net.slice{stage}"), (made, true))
            total = total + (made - true).abs().mean()
    return total / 3
