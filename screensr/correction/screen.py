"""Following the text on a screen, and reading again only what changed."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels
from screensr.ocr.engine import Ocr, cut_out, read_regions, reading_order, true_runs
from screensr.ocr.lines import TextLine

_CHANGE = 24
"""Levels by which a pixel must differ for the text there to be in doubt."""
_MARGIN = 24
_REMEMBERED = 2000
_SAME_WIDTH = 3

Correct = Callable[[Pixels, Sequence[TextLine], Sequence[TextLine]], list[TextLine]]
"""Mends lines of a page, given the others that are on it."""


def read_boxes(ocr: Ocr, page: Pixels, boxes: list[Box]) -> list[TextLine]:
    readings = read_regions(ocr, [cut_out(page, box) for box in boxes])
    return [TextLine(box, *reading) for box, reading in zip(boxes, readings, strict=True)]


def overlaps(first: Box, second: Box) -> bool:
    return 2 * (first & second).area > min(first.area, second.area)


def detect_in_rows(ocr: Ocr, page: Pixels, rows: np.ndarray, known: Sequence[Box]) -> list[Box]:
    """The lines that touch these rows, less those that are known. It looks at strips of the full
    width, so that no line is cut short."""
    near = np.convolve(rows, np.ones(2 * _MARGIN + 1))[_MARGIN:-_MARGIN] > 0
    boxes = (
        box.moved(0, top) for top, bottom in true_runs(near) for box in ocr.detect(page[top:bottom])
    )
    touched = (box for box in boxes if box.area and rows[box.top : box.bottom].any())
    return [box for box in touched if not any(overlaps(box, other) for other in known)]


class ScreenReader:
    def __init__(self, ocr: Ocr, correct: Correct | None = None) -> None:
        self._ocr, self._correct = ocr, correct
        self._page: Pixels | None = None
        self._corrected: dict[str, TextLine] = {}
        self.lines: list[TextLine] = []

    def update(self, page: Pixels) -> list[TextLine]:
        """Bring `lines` up to date, and return those that are new."""
        if self._page is None or self._page.shape != page.shape:
            self._page, self.lines = page.copy(), []
            changed = np.ones(page.shape, bool)
        else:
            changed = np.asarray(cv2.absdiff(page, self._page)) > _CHANGE
        rows = np.asarray(changed.any(1))
        kept, dropped = [], []
        for line in self.lines:
            # Typing lengthens a line without touching its old box.
            reach = line.box.size.height
            near = line.box._replace(left=line.box.left - reach, right=line.box.right + reach)
            if changed[(near & Box.of(page)).slices].any():
                dropped.append(line)
                rows[line.box.top : line.box.bottom] = True
            else:
                kept.append(line)
        boxes = detect_in_rows(self._ocr, page, rows, [line.box for line in kept])
        fresh = [line for line in read_boxes(self._ocr, page, boxes) if line.text]
        fresh = sorted(self._mended(page, fresh, kept), key=lambda line: reading_order(line.box))
        np.copyto(self._page, page, where=changed)
        for line in fresh:
            self._page[line.box.slices] = page[line.box.slices]
        self.lines = sorted(kept + fresh, key=lambda line: reading_order(line.box))
        return [
            line
            for line in fresh
            if not any(line.text == old.text and overlaps(line.box, old.box) for old in dropped)
        ]

    def _mended(self, page: Pixels, lines: list[TextLine], kept: list[TextLine]) -> list[TextLine]:
        """A reading that has been corrected before gets the same corrections."""
        if self._correct is None:
            return lines
        again, new = [], []
        for line in lines:
            old = self._corrected.get(line.text)
            if old and abs(old.box.size.width - line.box.size.width) <= _SAME_WIDTH:
                moved = old.moved(line.box.left - old.box.left, line.box.top - old.box.top)
                again.append(moved._replace(box=line.box, confidence=line.confidence))
            else:
                new.append(line)
        mended = self._correct(page, new, kept + again)
        self._corrected.update(zip((line.text for line in new), mended, strict=True))
        for text in list(self._corrected)[:-_REMEMBERED]:
            del self._corrected[text]
        return again + mended
