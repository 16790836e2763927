"""Statistics that tell sharp screens and photographs from blurred text, for cells of 12×12."""

import cv2
import numpy as np

from screensr.core.frame import Pixels
from screensr.inference.cells import Cells, Levels, extreme, mean
from screensr.inference.engine import GAIN_CELL

_FINEST, _COARSER = np.array([[1, -4, 6, -4, 1]]) / 4, np.array([[-1.0, 0, 1]])
_LINE_STEP = 4
_SHARP, _SHARP_AROUND, _NOT_STRETCHED = 0.6, 0.65, 0.36
"""The finest detail over the coarser. A screen at its own size has 0.8, and a stretched one 0.3."""
_TEXTURED = 20
_SAME_LEVEL = 0.09
_AREA = (11, 11)
_PRIOR = 0.03
"""A few cells are no evidence, and count as text."""


def sharp_cells(luma: Pixels) -> tuple[Cells, Cells]:
    """Where detail is as fine as the pixels, so the picture was never shrunk; and the wider
    areas of which that is true on the whole."""
    rows, columns = luma[::_LINE_STEP], cv2.transpose(luma[:, ::_LINE_STEP])

    def detail(kernel: np.ndarray) -> Levels:
        across, down = (
            np.asarray(cv2.convertScaleAbs(cv2.filter2D(lines, cv2.CV_16S, kernel)), np.uint8)
            for lines in (rows, columns)
        )
        total: Levels = np.add(
            mean(across, GAIN_CELL, _LINE_STEP), mean(down, GAIN_CELL, _LINE_STEP).T
        )
        return total

    finest, coarser = detail(_FINEST), detail(_COARSER)
    near, around = (cv2.blur(finest, (n, n)) / (cv2.blur(coarser, (n, n)) + 0.5) for n in (5, 15))
    wider = np.asarray(around > _SHARP_AROUND)
    return (near > _SHARP) | wider & (near > _NOT_STRETCHED), wider


def background_share(luma: Pixels, among: Cells) -> Levels:
    """How many of the nearby cells `among` these have their lightest or their darkest level in
    common with their neighbours. Text, on its one background, has 0.8 to 1; a photograph 0.6."""
    high, low = (extreme(luma, GAIN_CELL, pick) for pick in (np.maximum, np.minimum))
    tolerance = 1 + _SAME_LEVEL * (high - low)

    def agreeing(level: Levels) -> Levels:
        # Two cells away, since nearer ones are measured on some of the same pixels.
        wide = np.pad(level, 2, "edge")
        sides = wide[2:-2, 4:], wide[2:-2, :-4], wide[4:, 2:-2], wide[:-4, 2:-2]
        return np.asarray((np.abs(np.stack(sides) - level) <= tolerance).mean(0), np.float32)

    weight = (among & (high - low > _TEXTURED)).astype(np.float32)
    share = np.maximum(agreeing(high), agreeing(low)) * weight
    return np.asarray((cv2.blur(share, _AREA) + _PRIOR) / (cv2.blur(weight, _AREA) + _PRIOR))
