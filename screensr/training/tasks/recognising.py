"""Training the recogniser of damaged lines."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from screensr.networks.alphabet import STEP
from screensr.networks.precision import mixed_precision
from screensr.training.data.line_strips import LineStrips, best_paths
from screensr.training.data.lines import LineBatch
from screensr.training.tasks.lines import LineTask

_VIEWS = ((0.06, 2, 2), (0.32, 0, 0), (0.38, 1, 1))
"""Up to each cumulative share, the two pictures that stand in for the plain and the restored one:
0 is plain, 1 restored and 2 sharp. Callers may have only one of them."""
_SELF_LABELLED_FROM = 0.15
"""The share of the schedule after which it reads sharp text well enough to label it."""
_LEAST_LABEL_PROBABILITY = 0.6
_ANCHOR_WEIGHT = 0.05
_WIDTHS = 6


class Recognising(LineTask):
    """Rendered lines have known text. A real line's label is the network's own reading of the
    sharp original, which is how it learns the fonts that cannot be installed."""

    def forward(self, batch: LineBatch, done: float) -> Tensor:
        strips = LineStrips.around(batch.boxes, jitter=True)
        pictures = strips.cut(self.pictures(batch))
        seen, draw = pictures[:, :2], torch.rand_like(pictures[:, :1, :1, :1])
        for share, first, second in reversed(_VIEWS):
            view = torch.stack([pictures[:, first], pictures[:, second]], 1)
            seen = torch.where(draw < share, view, seen)
        log_probs = self._read(seen, strips)
        codes, weights = self._labels(batch, pictures, strips)
        weights = weights * (batch.known | (done >= _SELF_LABELLED_FROM))
        # CTC alone may name a character anywhere near it, and is slow to start.
        anchor = _ANCHOR_WEIGHT + max(0, 1 - 10 * done)
        losses = _ctc(log_probs, codes, strips) + anchor * _misplacement(log_probs, batch, strips)
        return (losses * weights).sum() / ((codes > 0).sum(1) * weights).sum().clamp_min(1)

    def validate(self, batches: list[LineBatch]) -> dict[str, float]:
        """Nats for each character, the share of lines read exactly, and of those with a label."""
        totals = []
        for batch in batches:
            strips = LineStrips.around(batch.boxes, jitter=False)
            pictures = strips.cut(self.pictures(batch))
            log_probs = self._read(pictures[:, :2], strips)
            codes, weights = self._labels(batch, pictures, strips)
            exact = (best_paths(log_probs, strips).codes == codes).all(1)
            figures = [_ctc(log_probs, codes, strips), (codes > 0).sum(1), exact, exact | True]
            totals.append((torch.stack([f.float() for f in figures]) * weights).sum(1))
        loss, characters, right, lines = torch.stack(totals).sum(0).tolist()
        return {
            "loss": loss / max(1, characters),
            "exact": right / max(1, lines),
            "labelled": lines / sum(len(batch.known) for batch in batches),
        }

    def _read(self, pictures: Tensor, strips: LineStrips) -> Tensor:
        with mixed_precision(pictures.device):
            if pictures.is_cuda:
                return torch.as_tensor(self.network(pictures, strips.inside))
            # Half of the columns are padding, which a CPU skips by reading like widths together.
            widths, order = strips.inside.sum(1).sort()
            parts = []
            for rows, largest in zip(order.chunk(_WIDTHS), widths.chunk(_WIDTHS), strict=True):
                width = math.ceil(largest[-1] / 16) * 16
                part = self.network(pictures[rows, :, :, :width], strips.inside[rows, :width])
                parts.append(functional.pad(part, (0, 0, 0, (pictures.shape[3] - width) // STEP)))
        return torch.cat(parts)[order.argsort()]

    @torch.no_grad()
    def _labels(
        self, batch: LineBatch, pictures: Tensor, strips: LineStrips
    ) -> tuple[Tensor, Tensor]:
        """(N, LONGEST) codes, and (N,) whether each line has a label that can be trusted."""
        is_needed = ~batch.known[:, None] | (strips.inside.cumsum(1) <= 16)
        strips = strips._replace(inside=strips.inside & is_needed)
        log_probs = self._read(pictures[:, 2:].expand(-1, 2, -1, -1), strips)
        own = best_paths(log_probs, strips).codes
        is_sure = ((-_ctc(log_probs, own, strips)).exp() > _LEAST_LABEL_PROBABILITY) & (
            own[:, 0] > 0
        )
        return torch.where(batch.known[:, None], batch.codes, own), (batch.known | is_sure).float()


def _ctc(log_probs: Tensor, codes: Tensor, strips: LineStrips) -> Tensor:
    """Each line's negative log likelihood, or 0 if its text is too long for its steps."""
    steps, lengths = strips.inside.sum(1) // STEP, (codes > 0).sum(1)
    return functional.ctc_loss(
        log_probs.transpose(0, 1), codes, steps, lengths, reduction="none", zero_infinity=True
    )


def _misplacement(log_probs: Tensor, batch: LineBatch, strips: LineStrips) -> Tensor:
    """Each line's negative log probability of its known characters at the steps nearest them."""
    before = (strips.columns_of(batch.centres) / STEP - 0.5).floor().long()
    places = before.clamp(0, log_probs.shape[1] - 2) * log_probs.shape[2] + batch.codes
    first, second = (log_probs.flatten(1).gather(1, places + n) for n in (0, log_probs.shape[2]))
    return -(torch.maximum(first, second) * (batch.codes > 0)).sum(1)
