"""Telling a real change of a cell from what sampling and coding it anew do."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from screensr.core.frame import Frame
from screensr.inference.cells import Cells, Levels, contrast, difference, mean
from screensr.inference.engine import Planes

NOISE_LIMIT = 0.14
"""The most that noise changes text by, as a share of its contrast. A new digit: 0.15 to 0.4."""

_FLUTTER = 2
"""Levels of difference that mean nothing."""
_CONTRAST_FLOOR = 16
"""A codec's noise does not vanish with the contrast."""
_OUTLIER = 2.5
"""Times the median difference, beyond which a cell has changed in its own right."""
_CHROMA_WEIGHT = 0.5
_SHADE = 1.0
"""Levels by which an area's mean may drift. More would show beside plain cells."""


def blurred(plain: Frame) -> Planes:
    """Out of focus, text looks alike whatever its phase to the input's pixels."""
    return np.asarray(cv2.GaussianBlur(plain.y, (5, 5), 1.2), np.uint8), plain.u, plain.v


class Likeness(NamedTuple):
    """Compares `blurred` pictures, cell by cell. Noise is a share of each cell's contrast."""

    side: int
    """Of a cell, in pixels."""
    limit: float
    """The most noise that is ever tolerated."""

    def contrast(self, planes: Planes) -> Levels:
        return self._of_all_planes(contrast, planes)

    def difference(self, first: Planes, second: Planes) -> Levels:
        return self._of_all_planes(difference, first, second)

    def within(self, error: Levels, contrast: Levels, noise: float = 1) -> Cells:
        return error <= _FLUTTER + min(noise, self.limit) * (contrast + _CONTRAST_FLOOR)

    def noise(self, error: Levels, contrast: Levels, among: Cells) -> float:
        """How much most of these cells differ; 0 if that is too much to be noise."""
        if not among.any():
            return 0
        typical = float(np.median(error[among] / (contrast[among] + _CONTRAST_FLOOR)))
        return _OUTLIER * typical if typical < self.limit else 0

    def faded(self, first: Planes, second: Planes, among: Cells) -> Cells:
        """Where these cells, otherwise alike, have grown lighter or darker together."""
        if not among.any():
            return among
        shade = (mean(first[0], self.side) - mean(second[0], self.side)) * among
        share = np.maximum(cv2.blur(among.astype(np.float32), (5, 5)), 0.5)
        return np.asarray(among & (np.abs(cv2.blur(shade, (5, 5))) > _SHADE * share))

    def _of_all_planes(self, measure: Callable[..., Levels], *pictures: Planes) -> Levels:
        y, u, v = zip(*pictures, strict=True)
        chroma = np.maximum(measure(*u, self.side // 2), measure(*v, self.side // 2))
        return np.maximum(measure(*y, self.side), _CHROMA_WEIGHT * chroma)
