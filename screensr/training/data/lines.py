"""Patches that each hold one damaged line of text, for the recogniser and for `Redraw`."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from screensr.core.frame import Box, Pixels
from screensr.inference.upscaler import Upscaler
from screensr.networks.alphabet import symbol_codes
from screensr.training.data.degrading import Degraded, degrade
from screensr.training.data.patches import plainly_enlarged
from screensr.training.data.real_lines import real_sheet
from screensr.training.data.sheets import LONGEST, PATCH, rendered_sheet
from screensr.training.data.sources import Original, Shot
from screensr.training.recipe import Data
from screensr.video.convert import from_rgb, to_rgb

_VARIANTS = 3
_STRIDE = 3
_ALIGNMENT = 2 * _STRIDE
"""A patch starts at a multiple of this, as the tiles of a restoring network do."""
_TALLEST = 40


class LineBatch(NamedTuple):
    plain: Tensor
    """(N, 3, H, W) Y'CbCr from 0 to 1: what was received, enlarged plainly."""
    restored: Tensor
    """(N, 1, H, W) luma; the plain one where the sampler restored nothing."""
    sharp: Tensor
    """(N, 1, H, W) luma."""
    boxes: Tensor
    """(N, 4): left, top, right and bottom of the line's ink."""
    known: Tensor
    """(N,): whether the line was rendered, and so has the next two."""
    codes: Tensor
    """(N, LONGEST) indexes into `SYMBOLS`, then zeros."""
    centres: Tensor
    """(N, LONGEST): each character's column."""


@dataclass(frozen=True)
class LineSampler:
    """Packs lines into a sheet before it is degraded, since coding is most of the work."""

    data: Data
    model: str | None = None
    """What restores each sheet as it is made."""

    def __call__(self, original: Original | None, random: Random) -> list[tuple[np.ndarray, ...]]:
        if original is None:
            rgb, lines = rendered_sheet(random)
        else:
            shot = original.shot(random, 1, random.random() < self.data.inverted, None)
            rgb, lines = real_sheet(to_rgb(shot.frames[-1]), random)
        if not lines:
            return []
        shot, mixtures = Shot([from_rgb(rgb)], None, lines), self.data.degradations
        count = 1 if self.model else _VARIANTS
        samples = (
            degrade(shot, mix, self.data, random, PATCH.width + 2 * _ALIGNMENT)
            for mix in random.choices(mixtures, [mix.weight for mix in mixtures], k=count)
        )
        groups = (_patches(*self._enlarged(sample, random), random) for sample in samples)
        return [group for group in groups if group]

    def _enlarged(self, sample: Degraded, random: Random) -> tuple[Degraded, Pixels]:
        """The sample plainly enlarged, and its restored luma."""
        received, size = sample.frames[-1], sample.sharp.size
        if self.model:
            restored = Upscaler(self.model, size=size, device="cpu", threads=1).push(received)
            return plainly_enlarged(sample._replace(is_aligned=True), _STRIDE, random), restored.y
        sample = plainly_enlarged(sample, _STRIDE, random)
        return sample, sample.frames[0].y

    def batch(self, tensors: list[Tensor]) -> LineBatch:
        luma, chroma, restored, sharp = (tensor / 255 for tensor in tensors[:4])
        plain = torch.cat([luma, functional.interpolate(chroma, scale_factor=2)], 1)
        return LineBatch(plain, restored, sharp, *tensors[4:])

    def share(self, shapes: tuple[tuple[int, ...], ...]) -> float:
        return 1


def _patches(sample: Degraded, restored: Pixels, random: Random) -> tuple[np.ndarray, ...]:
    """The arrays that `LineSampler.batch` takes, or none if no line fits."""
    [plain], rows = sample.frames, []
    chroma = np.stack([plain.u[::2, ::2], plain.v[::2, ::2]])
    for line in sample.lines:
        left, top, right, bottom = line.box
        room = max(0, PATCH.width - 2 * _ALIGNMENT - (right - left))
        corner = np.array(
            [left - 3 - random.randint(0, room), (top + bottom - PATCH.height) // 2 + 3]
        )
        corner = corner.clip(0, np.subtract(plain.size, PATCH)) // _ALIGNMENT * _ALIGNMENT
        area = Box.at(int(corner[0]), int(corner[1]), PATCH)
        if not area.holds(line.box) or bottom - top > _TALLEST or len(line.text) > LONGEST:
            continue
        codes, centres = np.zeros(LONGEST, np.int64), np.zeros(LONGEST, np.float32)
        edges = np.add(line.edges, left - area.left)
        codes[: len(line.text)] = symbol_codes(line.text)
        centres[: len(line.text)] = (edges[:-1] + edges[1:]) / 2
        luma, *others = (y[None, *area.slices] for y in (plain.y, restored, sample.sharp.y))
        pixels = luma, chroma[:, *area.scaled(0.5).slices], *others
        rows.append(
            (*pixels, line.box.moved(-area.left, -area.top), line.kind != "found", codes, centres)
        )
    return tuple(np.array(field) for field in zip(*rows, strict=True))
