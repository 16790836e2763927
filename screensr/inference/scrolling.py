"""Guessing how far the changed part of a picture has scrolled."""

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels

_WIDEST, _HIGHEST = 192, 768
_SMALLEST = 24
_WHOLE = 0.2
"""How near a whole pixel the shift must be. Between pixels, nothing can be used again."""


def find_shift(
    before: Pixels, after: Pixels, cells: np.ndarray, cell: int
) -> tuple[int, int] | None:
    """By phase correlation of the luma, in the column where most of the `cells` are set."""
    if np.count_nonzero(cells) * cell**2 < 16 * _SMALLEST**2:
        return None
    (left, right), (top, bottom) = (
        _densest(cells.sum(axis), limit // cell) for axis, limit in enumerate((_WIDEST, _HIGHEST))
    )
    view = Box(left, top, right, bottom).scaled(cell)
    if min(view.size) < _SMALLEST:
        return None
    first, second = (pixels[*view.slices, 0].astype(np.float32) for pixels in (before, after))
    # Without what stayed as it was, which would vote for no shift.
    moved = cv2.blur(np.abs(first - second), (5, 5)) > 1
    first, second = (cv2.Laplacian(plane, cv2.CV_32F) * moved for plane in (first, second))
    shift = np.array(cv2.phaseCorrelate(first, second)[0])
    x, y = np.rint(shift).astype(int).tolist()
    return (x, y) if (x or y) and np.abs(shift - (x, y)).max() < _WHOLE else None


def _densest(counts: np.ndarray, length: int) -> tuple[int, int]:
    """The stretch of at most this length that holds the most."""
    used = np.flatnonzero(counts)
    length = min(length, int(used[-1] - used[0]) + 1)
    start = int(np.convolve(counts, np.ones(length), "valid").argmax())
    return start, start + length
