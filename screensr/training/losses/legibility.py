"""A stand-in for the character error rate that has a gradient: what a frozen recogniser reads."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from screensr.networks.alphabet import DIGITS
from screensr.networks.checkpoint import load_helper
from screensr.networks.precision import mixed_precision
from screensr.networks.reader import STRIDE, Reader
from screensr.training.data.strips import Strips
from screensr.training.losses.pair import Pair

CHARACTERS_A_PATCH = 40
_DIGIT_WEIGHT = 3
"""A digit counts as this many letters, since no context can mend it."""
_BUCKETS = {"cpu": 16, "cuda": 128}


@cache
def frozen_reader(device: torch.device) -> Reader:
    reader = load_helper("reader", Reader)
    reader.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return reader


def read(reader: Reader, strips: Tensor) -> Tensor:
    """In batches of few distinct sizes, since convolutions are planned anew for each."""
    padded = functional.pad(
        strips, (0, 0, 0, 0, 0, 0, 0, -len(strips) % _BUCKETS[strips.device.type])
    )
    with mixed_precision(strips.device):
        log_probs: Tensor = reader(padded)
    return log_probs[: len(strips)]


def misreading(lines: Strips, read_out: Tensor, true: Tensor, digit_weight: float = 1) -> Tensor:
    """Each line's loss in nats: CTC against its text if that is known, or else the divergence from
    what the frozen recogniser reads in the `true` strip."""
    losses, known = read_out.new_zeros(len(read_out)), lines.known
    if known.any():
        losses[known] = lines.only(known).ctc(read_out[known], digit_weight)
    if not known.all():
        others, true = lines.only(~known), true[~known]
        original = read(frozen_reader(true.device), others.ink(true).normalised(true))
        divergence = functional.kl_div(
            read_out[~known], original, reduction="none", log_target=True
        )
        weights = 1 + (digit_weight - 1) * original[..., DIGITS].exp().sum(2)
        columns = others.columns(true.shape[3], STRIDE)
        losses[~known] = (divergence.sum(2) * weights * columns).sum(1)
    return losses


def cer(pair: Pair) -> Tensor:
    """It lets go of the lines that the network doubts, so that those stay soft."""
    if not (lines := Strips.of(pair.captions)):
        return pair.made.luma.sum() * 0
    made, true = lines.cut(pair.made.luma), lines.cut(pair.true.luma)
    read_out = read(frozen_reader(true.device), lines.ink(true).normalised(made))
    losses = misreading(lines, read_out, true, _DIGIT_WEIGHT)
    if pair.doubt is not None:
        doubt = functional.interpolate(pair.doubt.detach().sigmoid(), pair.true.luma.shape[2:])
        columns = lines.columns(true.shape[3])
        losses = losses * (1 - (lines.cut(doubt).amax((1, 2)) * columns).sum(1) / columns.sum(1))
    return losses.sum() / (CHARACTERS_A_PATCH * len(pair.captions))
