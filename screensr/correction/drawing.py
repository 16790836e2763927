"""Running `Redraw` on a line, and checking that a drawn word still fits the input."""

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels, Size
from screensr.core.ort import open_session
from screensr.networks.alphabet import DRAWN_HEIGHT, symbol_codes
from screensr.networks.weights import WEIGHTS
from screensr.ocr.recogniser import cut_strip

_MARGIN = 8
_FEATHER = 1
_ROUNDING = 4.0
"""Squared levels of error that are no sign of anything."""
_WINDOW = 8
"""About the columns of one character."""


class LineDrawer:
    def __init__(self) -> None:
        self._session = open_session(WEIGHTS / "redraw.onnx")

    def draw(
        self, plain: Pixels, restored: Pixels, line: Box, text: str, centres: np.ndarray
    ) -> tuple[Box, Pixels]:
        """A strip of the page, and its luma with these characters drawn at these columns."""
        size = Size(line.size.width + 2 * _MARGIN, DRAWN_HEIGHT).even()
        area = Box.at(line.left - _MARGIN, (line.top + line.bottom - DRAWN_HEIGHT) // 2, size)
        inputs = {
            "strips": np.stack([cut_strip(p, area) for p in (plain, restored)])[None]
            / np.float32(255),
            "codes": np.array([symbol_codes(text)], np.int64),
            "centres": np.array([centres - area.left], np.float32),
        }
        [drawn] = self._session.run(None, inputs)
        return area, np.rint(255 * drawn[0, 0]).clip(0, 255).astype(np.uint8)


def faded_in(drawn: Pixels, under: Pixels) -> Pixels:
    """With its outermost pixels blended into what lies under it."""
    weights = np.pad(np.ones(np.subtract(drawn.shape, 2 * _FEATHER)), _FEATHER, constant_values=0.5)
    return np.asarray(np.rint(under + weights * (drawn - under.astype(np.float32))), np.uint8)


def misfit(drawn: Pixels, restored: Pixels, plain: Pixels, enlargement: float) -> float:
    """How many times further a drawn word is from the input than the restored one, at its worst
    character, in squared error. They are first blurred to about the detail of the input."""
    sigma = max(1, enlargement / 2)

    def errors(luma: Pixels) -> np.ndarray:
        blurred = cv2.GaussianBlur(luma - plain.astype(np.float32), (0, 0), sigma)
        return np.convolve(np.square(blurred).mean(0), np.ones(_WINDOW) / _WINDOW) + _ROUNDING

    return float((errors(drawn) / errors(restored)).max())
