"""Training the network that redraws words, on what an upscaler made of known text."""

import torch
from torch import Tensor

from screensr.networks.precision import mixed_precision
from screensr.networks.redraw import Redraw
from screensr.training.data.batch import Batch
from screensr.training.data.patches import BORDER
from screensr.training.data.strips import Strips
from screensr.training.losses.legibility import frozen_reader, read
from screensr.training.losses.pair import inside
from screensr.training.recipe import Recipe
from screensr.training.tasks.task import Task
from screensr.training.teacher import Teacher

_BUCKET = 8
_ROW_JITTER = 1
_COLUMN_JITTER = 1.0
"""The recogniser places a character to about this many pixels, and a whole line to half that."""


class Redrawing(Task):
    network: Redraw

    def __init__(self, network: Redraw, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        if not recipe.teacher:
            raise ValueError("needs a teacher: the model whose words are to be redrawn")
        self.network, self._weight = network, recipe.losses.get("cer", 0)
        self._upscaler = Teacher(recipe.teacher, recipe.scales, device)

    def forward(self, batch: Batch, done: float) -> Tensor:
        if not (lines := Strips.of(batch.captions, only_known=True)):
            return self.nothing()
        _, drawn, true = self._draw(batch, lines.jittered(_ROW_JITTER))
        ink = lines.ink(true)
        loss = _error(lines, (drawn - true) / ink.deviation)
        reading = read(frozen_reader(true.device), ink.normalised(drawn))
        return loss + self._weight * lines.ctc(reading).sum() / (lines.codes > 0).sum()

    def validate(self, batches: list[Batch]) -> dict[str, float]:
        """The gain over the upscaler's own output, in dB."""
        errors = torch.ones(2) * 1e-9
        for batch in batches:
            if lines := Strips.of(batch.captions, only_known=True):
                *made, true = self._draw(batch, lines)
                errors += torch.tensor([_error(lines, strips - true) for strips in made])
        return {"luma_gain": float(20 * (errors[0] / errors[1]).log10())}

    def _draw(self, batch: Batch, lines: Strips) -> tuple[Tensor, Tensor, Tensor]:
        """The lines as the upscaler made them, redrawn, and as they were."""
        plain, true = (
            lines.cut(inside(luma, BORDER * batch.scale))
            for luma in (self._upscaler(batch).luma, batch.luma)
        )
        centres = (torch.cat([lines.left[:, None], lines.ends[:, :-1]], 1) + lines.ends) / 2
        noise = torch.randn_like(centres) + torch.randn_like(centres[:, :1]) / 2
        # Repeated to one of few sizes, since convolutions are planned anew for each.
        rows = torch.arange(len(plain) + -len(plain) % _BUCKET, device=plain.device) % len(plain)
        centres, padded = centres + _COLUMN_JITTER * noise, lines.only(rows)
        with mixed_precision(plain.device):
            drawn = self.network(plain[rows], padded.ink(plain[rows]), padded.codes, centres[rows])
        return plain, drawn[: len(plain)], true


def _error(lines: Strips, difference: Tensor) -> Tensor:
    columns = lines.columns(difference.shape[3])
    squares = (difference.square().mean((1, 2)) * columns).sum(1) / columns.sum(1)
    return ((squares + 1e-6).sqrt() * columns.sum(1)).sum() / columns.sum()
