"""SSIM of luma (Wang et al., 2004: an 11×11 Gaussian window), plain and weighted for the sphere."""

from collections.abc import Iterator

import cv2
import numpy as np

from screensr.benchmark.metrics.base import FrameMean, Metric
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame, Size
from screensr.core.sphere import sphere_weights

_RADIUS = 5
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_BAND = 96
"""Rows worked on at a time, so that the intermediate planes stay in the cache."""
_GAP = 96
"""Changes fewer columns apart than this are computed together."""


def _blur(plane: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.GaussianBlur(plane, (2 * _RADIUS + 1,) * 2, 1.5))[
        _RADIUS:-_RADIUS, _RADIUS:-_RADIUS
    ]


def _similarity(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For the pixels on which the whole window fits.

    It is written in the pictures' sum and difference, which takes the fewest passes: for
    instance, 2·cov(a, b) = (var(a + b) − var(a − b)) / 2.
    """
    # Centred on zero, so that single precision is enough for the variances.
    total = cv2.addWeighted(first, 1, second, 1, -256, dtype=cv2.CV_32F)
    difference = cv2.subtract(first, second, dtype=cv2.CV_32F)
    mean, offset = _blur(total), np.square(_blur(difference))
    spread = _blur(total * total) - mean * mean + 2 * _C2
    error = _blur(difference * difference) - offset
    light = np.square(mean + 256) + 2 * _C1
    return np.asarray((light - offset) * (spread - error) / ((light + offset) * (spread + error)))


def _changed_boxes(changed: np.ndarray, band: Box) -> Iterator[Box]:
    columns = np.flatnonzero(changed[band.slices].max(0))
    for run in np.split(columns, np.flatnonzero(np.diff(columns) > _GAP) + 1):
        if len(run):
            part = band._replace(left=int(run[0]), right=int(run[-1]) + 1)
            _, down, width, height = cv2.boundingRect(changed[part.slices])
            yield Box.at(part.left, band.top + down, Size(width, height))


class Ssim:
    """For the frames of one clip. Most of a screen stays the same, and is not computed again."""

    def __init__(self, spherical: bool = False) -> None:
        self._spherical = spherical
        self._last: tuple[np.ndarray, ...] = ()
        self._map = np.zeros((0, 0), np.float32)
        self._row_sums = np.zeros(0)

    def __call__(self, reference: Frame, distorted: Frame) -> float:
        if min(reference.size) <= 2 * _RADIUS:
            raise ScreensrError(f"a picture of {reference.size} is too small for SSIM")
        planes, whole = (reference.y, distorted.y), reference.box
        if self._last and self._last[0].shape == reference.y.shape:
            changed = np.maximum(*map(cv2.absdiff, planes, self._last, strict=True))
        else:
            changed = np.ones_like(reference.y)
            self._map = np.zeros(whole.grown(-_RADIUS).size[::-1], np.float32)
            self._row_sums = np.zeros(len(self._map))
        self._last = planes
        for top in range(0, len(self._map), _BAND):
            band = whole._replace(top=top, bottom=top + _BAND + 2 * _RADIUS) & whole
            for box in _changed_boxes(changed, band):
                seen = box.grown(2 * _RADIUS) & band
                place = seen.grown(-_RADIUS).moved(-_RADIUS, -_RADIUS).slices
                new = _similarity(*(plane[seen.slices] for plane in planes))
                self._row_sums[place[0]] += new.sum(1, float) - self._map[place].sum(1, float)
                self._map[place] = new
        weights = sphere_weights(whole.bottom)[_RADIUS:-_RADIUS] if self._spherical else None
        return float(np.average(self._row_sums, weights=weights)) / self._map.shape[1]


SSIM = Metric(
    "SSIM",
    "Structural similarity of luma, up to 1. Higher is better.",
    lambda scoring: FrameMean(Ssim(), scoring.every),
    4,
)
WS_SSIM = Metric(
    "WS-SSIM",
    "SSIM weighted by area on the sphere. Higher is better.",
    lambda scoring: FrameMean(Ssim(spherical=True), scoring.every),
    4,
)
