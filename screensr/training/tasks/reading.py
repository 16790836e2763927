"""Training the recogniser."""

import torch
from torch import Tensor
from torch.nn import functional

from screensr.networks.reader import Reader
from screensr.training.data.batch import Batch
from screensr.training.data.patches import BORDER
from screensr.training.data.strips import Strips
from screensr.training.losses.legibility import CHARACTERS_A_PATCH, misreading, read
from screensr.training.losses.pair import inside
from screensr.training.recipe import Recipe
from screensr.training.tasks.task import Task
from screensr.training.teacher import Teacher

_MOST_BLUR = 0.9
_MOST_NOISE = 0.5
_SHARP_SHARE = 0.12
_JITTER = 2


class Reading(Task):
    """Without a teacher it reads sharp text under blur and noise. With one it reads what that
    upscaler makes, and so learns how far to trust it."""

    network: Reader
    reads = True

    def __init__(self, network: Reader, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        self.network = network
        self._upscaler = Teacher(recipe.teacher, recipe.scales, device) if recipe.teacher else None

    def forward(self, batch: Batch, done: float) -> Tensor:
        if not (lines := Strips.of(batch.captions)):
            return self.nothing()
        sharp, moved = inside(batch.luma, BORDER * batch.scale), lines.jittered(_JITTER)
        strips = self._roughened(batch, moved, moved.cut(sharp))
        losses = misreading(lines, read(self.network, strips), lines.cut(sharp))
        return losses.sum() / (CHARACTERS_A_PATCH * len(sharp))

    def validate(self, batches: list[Batch]) -> dict[str, float]:
        return {"loss": sum(float(self(batch, 1)) for batch in batches) / len(batches)}

    def _roughened(self, batch: Batch, lines: Strips, sharp: Tensor) -> Tensor:
        blur, noise = torch.rand(2, len(sharp), 1, 1, 1, device=sharp.device)
        if self._upscaler:
            soft = self._upscaler(batch).luma
            blur, noise = (blur > _SHARP_SHARE).float(), noise * 0
        else:
            soft = functional.interpolate(batch.small[:, :1], None, batch.scale, "bicubic")
            blur, noise = blur * _MOST_BLUR, noise * _MOST_NOISE
        strips: Tensor = sharp.lerp(lines.cut(inside(soft, BORDER * batch.scale)), blur)
        return lines.ink(strips).normalised(strips).addcmul(noise, torch.randn_like(strips))
