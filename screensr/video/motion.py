"""How far part of a picture has scrolled or been dragged."""

import cv2
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box, Pixels, Size

type Shift = tuple[float, float]

_LARGEST_WINDOW = Size(384, 768)
_SMALLEST_SIDE = 24
_DIFFERENT = 8
_STRONG_EDGE = 24
_POINTS = 48
_PATCH = (21, 21)


def find_shift(
    before: Pixels, after: Pixels, where: NDArray[np.bool_] | None = None
) -> Shift | None:
    """The dominant motion (right, down) from one luma plane to the next, to about 0.1 pixels.

    `where` marks the area to look at, on any grid that covers the planes; by default it is what
    differs. For a second moving area, call again without the first. Returns None if there is too
    little to go on. The result is a guess: check it against the pixels before relying on it.

    >>> page = cv2.blur(np.random.default_rng(0).integers(0, 256, (99, 99), np.uint8), (3, 3))
    >>> [round(step) for step in find_shift(page[:90], page[7:97])]
    [0, -7]
    """
    if where is None:
        where = np.asarray(cv2.absdiff(before, after)) > _DIFFERENT
    if not where.any():
        return None
    grid, size = Box.of(where).size, Box.of(after).size
    width, height = Box.at(0, 0, _LARGEST_WINDOW).stretched(size, grid).size
    (left, right), (top, bottom) = _densest(where.sum(0), width), _densest(where.sum(1), height)
    cells = Box(left, top, right, bottom)
    window = cells.stretched(grid, size)
    if min(window.size) < _SMALLEST_SIDE:
        return None
    before, after = before[window.slices], after[window.slices]
    mask = where[cells.slices]
    coarse = _correlate(before, after, mask)
    # Evenly through the marked cells, so that the median is of the area as a whole.
    rows, columns = mask.nonzero()
    chosen = np.linspace(0, len(rows) - 1, _POINTS).astype(int)
    points = (np.stack([columns[chosen], rows[chosen]], 1) + 0.5) * np.divide(
        window.size, cells.size
    )
    return _refine(before, after, points.astype(np.float32), coarse)


def _densest(counts: np.ndarray, length: int) -> tuple[int, int]:
    """The stretch of at most this length that holds the most."""
    used = np.flatnonzero(counts)
    length = max(1, min(length, int(used[-1] - used[0]) + 1))
    start = int(np.convolve(counts, np.ones(length), "valid").argmax())
    return start, start + length


def _correlate(before: Pixels, after: Pixels, mask: NDArray[np.bool_]) -> np.ndarray:
    """Correlation of the detail at half the size, which finds a long step to within a pixel."""
    half = Size(before.shape[1] // 2, before.shape[0] // 2)
    first, second = (
        cv2.resize(plane[: 2 * half.height, : 2 * half.width], half, interpolation=cv2.INTER_AREA)
        for plane in (before, after)
    )
    # Without what stayed as it was, which would vote for no shift.
    moved = cv2.blur(cv2.absdiff(first, second), (5, 5)) > 1
    moved &= cv2.resize(mask.astype(np.uint8), half, interpolation=cv2.INTER_NEAREST) > 0
    # Clipped, so that a window's long, strong edges do not outvote its text.
    details = np.zeros((2, *map(cv2.getOptimalDFTSize, half[::-1])), np.float32)
    for detail, plane in zip(details, (first, second), strict=True):
        edges = cv2.Laplacian(plane, cv2.CV_32F).clip(-_STRONG_EDGE, _STRONG_EDGE)
        detail[: half.height, : half.width] = edges
    details[1, : half.height, : half.width] *= moved
    product = cv2.mulSpectrums(cv2.dft(details[1]), cv2.dft(details[0]), 0, conjB=True)
    peak = np.array(cv2.minMaxLoc(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT))[3])
    period = np.array(details.shape[:0:-1])
    return np.asarray(2 * ((peak + period // 2) % period - period // 2), np.float32)


def _refine(before: Pixels, after: Pixels, points: np.ndarray, guess: np.ndarray) -> Shift | None:
    """The median Lucas-Kanade motion of the points of `after` that agree with the guess."""
    origins, found, _ = cv2.calcOpticalFlowPyrLK(
        after, before, points, points - guess, winSize=_PATCH, maxLevel=0,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )  # fmt: skip
    shifts = points - origins
    agreeing = shifts[(found[:, 0] > 0) & (np.abs(shifts - guess).max(1) < 2)]
    if len(agreeing) < _POINTS // 8:
        return None
    x, y = np.median(agreeing, 0).tolist()
    return x, y
