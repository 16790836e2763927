"""Following the text on a screen, and reading again only what changed."""

from typing import NamedTuple

import cv2
import numpy as np

from screensr.frame import Box, Pixels
from screensr.text.ocr import Ocr, cut_out, read_regions, reading_order, true_runs

_CHANGE = 24
"""Levels by which a pixel must differ for the text there to be in doubt."""
_MARGIN = 24


class TextLine(NamedTuple):
    box: Box
    text: str
    confidence: float


def read_boxes(ocr: Ocr, page: Pixels, boxes: list[Box]) -> list[TextLine]:
    readings = read_regions(ocr, [cut_out(page, box) for box in boxes])
    return [TextLine(box, *reading) for box, reading in zip(boxes, readings, strict=True)]


def overlaps(first: Box, second: Box) -> bool:
    return 2 * (first & second).area > min(first.area, second.area)


class ScreenReader:
    def __init__(self, ocr: Ocr) -> None:
        self._ocr = ocr
        self._page: Pixels | None = None
        self.lines: list[TextLine] = []

    def update(self, page: Pixels) -> list[TextLine]:
        """Bring `lines` up to date, and return those that are new."""
        if self._page is None or self._page.shape != page.shape:
            self._page, self.lines = page.copy(), []
            changed = np.ones(page.shape, bool)
        else:
            changed = np.asarray(cv2.absdiff(page, self._page)) > _CHANGE
        whole, rows = Box.of(page), np.asarray(changed.any(1))
        kept, dropped = [], []
        for line in self.lines:
            # Typing lengthens a line without touching its old box.
            reach = line.box.size.height
            near = (
                line.box._replace(left=line.box.left - reach, right=line.box.right + reach) & whole
            )
            if changed[near.slices].any():
                dropped.append(line)
                rows[line.box.top : line.box.bottom] = True
            else:
                kept.append(line)
        boxes = [box for band in _bands(rows, whole) for box in self._detect(page, band, rows)]
        boxes = [box for box in boxes if not any(overlaps(box, line.box) for line in kept)]
        fresh = [line for line in read_boxes(self._ocr, page, boxes) if line.text]
        np.copyto(self._page, page, where=changed)
        for line in fresh:
            self._page[line.box.slices] = page[line.box.slices]
        self.lines = sorted(kept + fresh, key=lambda line: reading_order(line.box))
        return [
            line
            for line in sorted(fresh, key=lambda line: reading_order(line.box))
            if not any(line.text == old.text and overlaps(line.box, old.box) for old in dropped)
        ]

    def _detect(self, page: Pixels, band: Box, rows: np.ndarray) -> list[Box]:
        boxes = (box.moved(0, band.top) for box in self._ocr.detect(page[band.slices]))
        return [box for box in boxes if box.area and rows[box.top : box.bottom].any()]


def _bands(rows: np.ndarray, whole: Box) -> list[Box]:
    """Strips of the full width, so that no line is cut short."""
    near = np.convolve(rows, np.ones(2 * _MARGIN + 1))[_MARGIN:-_MARGIN] > 0
    return [whole._replace(top=top, bottom=bottom) for top, bottom in true_runs(near)]
