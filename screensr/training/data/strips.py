"""The captioned lines of a batch, cut out as strips for the helper networks."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from screensr.networks.alphabet import DIGITS, STRIP_HEIGHT
from screensr.networks.ink import Ink
from screensr.networks.reader import STRIDE
from screensr.training.data.captions import LONGEST


class Strips(NamedTuple):
    """One entry for each line."""

    patch: Tensor
    middle: Tensor
    left: Tensor
    right: Tensor
    codes: Tensor
    ends: Tensor

    @classmethod
    def of(cls, captions: Tensor, only_known: bool = False) -> Strips | None:
        chosen = captions[..., 3] > 0 if only_known else captions[..., 2] > captions[..., 1]
        patch, slot = chosen.nonzero(as_tuple=True)
        if not len(patch):
            return None
        rows = captions[patch, slot].long()
        middle, left, right = rows[:, :3].T
        return cls(patch, middle, left, right, rows[:, 3:-LONGEST], rows[:, -LONGEST:])

    def jittered(self, rows: int) -> Strips:
        return self._replace(middle=self.middle + torch.randint_like(self.middle, -rows, rows + 1))

    def only(self, chosen: Tensor) -> Strips:
        return Strips(*(field[chosen] for field in self))

    @property
    def known(self) -> Tensor:
        return self.codes[:, 0] > 0

    def cut(self, luma: Tensor) -> Tensor:
        """(lines, 1, STRIP_HEIGHT, W): each as wide as its patch."""
        offsets = torch.arange(STRIP_HEIGHT, device=luma.device) - STRIP_HEIGHT // 2
        rows = (self.middle[:, None] + offsets).clamp(0, luma.shape[2] - 1)
        flat = luma.flatten(0, 2).index_select(
            0, (self.patch[:, None] * luma.shape[2] + rows).ravel()
        )
        return flat.view(len(rows), 1, STRIP_HEIGHT, luma.shape[3])

    def columns(self, width: int, stride: int = 1) -> Tensor:
        """(lines, width / stride): whether a column belongs to the line."""
        starts = torch.arange(0, width, stride, device=self.left.device)
        return (starts + stride > self.left[:, None]) & (starts < self.right[:, None])

    def ink(self, strips: Tensor) -> Ink:
        return Ink.of(strips, self.columns(strips.shape[3]))

    def ctc(self, log_probs: Tensor, digit_weight: float = 1) -> Tensor:
        """Each known line's negative log likelihood."""
        first = self.left // STRIDE
        steps = torch.arange(log_probs.shape[1], device=first.device)
        index = (first[:, None] + steps).clamp_max(len(steps) - 1)
        lengths = (self.codes > 0).sum(1)
        losses = functional.ctc_loss(
            log_probs.take_along_dim(index[..., None], 1).transpose(0, 1),
            self.codes,
            (self.right + STRIDE - 1) // STRIDE - first,
            lengths,
            reduction="none",
            zero_infinity=True,
        )
        digits = ((self.codes >= DIGITS.start) & (self.codes < DIGITS.stop)).sum(1)
        return losses * (1 + (digit_weight - 1) * digits / lengths)
