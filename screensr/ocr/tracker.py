"""Reading each line of a video once, when it appears, and following it from then on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from screensr.core.frame import Box, Pixels
from screensr.ocr.engine import Ocr, true_runs
from screensr.ocr.lines import TextLine, overlaps, read_boxes
from screensr.ocr.motion import Mark, Motion

_MARGIN = 24
_SETTLED = 4
"""The frames for which a restless line must hold before it is read."""
_CUT = 0.5
"""The share of the lines that is gone when the screen shows something else."""


@dataclass
class _Line:
    mark: Mark
    due: int
    """The age at which it is read."""
    age: int = 0
    text: str = ""


class LineTracker:
    """A line that is being typed or uncovered changes at every frame, and so would its reading.
    Such a line waits until it holds still."""

    def __init__(self, ocr: Ocr, page: Pixels) -> None:
        self._ocr, self.motion = ocr, Motion(page)
        self._lines: list[_Line] = []

    @property
    def is_waiting(self) -> bool:
        return any(line.age < line.due for line in self._lines)

    def update(self, page: Pixels) -> tuple[list[TextLine], list[TextLine]]:
        """The lines that are read now, and the others that are on the page."""
        self.motion.look_at(page)
        kept: list[_Line] = []
        gone: list[_Line] = []
        for line in self._lines:
            (kept if self.motion.follow(line.mark, searches=True) else gone).append(line)
            line.age += 1
        new = self.motion.unexplained()
        for line in kept:
            new[line.mark.box.slices] = False
        rows = np.asarray(new.any(1))
        for line in gone:
            rows[line.mark.box.top : line.mark.box.bottom] = True
        is_cut = len(gone) > _CUT * len(self._lines) > 1
        restless = [] if is_cut else [line.mark.box for line in gone if line.age <= _SETTLED]
        self._lines = list({line.mark.box: line for line in kept}.values())
        for box in detect_in_rows(self._ocr, page, rows, [line.mark.box for line in kept]):
            waits = any(_near(box, other) for other in restless)
            # With room for a letter at either end, since typing lengthens a line.
            mark = self.motion.mark(box, box.size.height // 2)
            self._lines.append(_Line(mark, _SETTLED if waits else 0))
        others = [TextLine(line.mark.box, line.text, 1) for line in self._lines if line.text]
        due = [line for line in self._lines if line.age == line.due]
        fresh = read_boxes(self._ocr, page, [line.mark.box for line in due])
        for line, reading in zip(due, fresh, strict=True):
            line.text = reading.text
        return [line for line in fresh if line.text], others


def _near(box: Box, other: Box) -> bool:
    return overlaps(box, other.grown(other.size.height // 2))


def detect_in_rows(ocr: Ocr, page: Pixels, rows: np.ndarray, known: Sequence[Box]) -> list[Box]:
    """The lines that touch these rows, less those that are known. It looks at strips of the full
    width, so that no line is cut short."""
    near = np.convolve(rows, np.ones(2 * _MARGIN + 1))[_MARGIN:-_MARGIN] > 0
    boxes = (
        box.moved(0, top) for top, bottom in true_runs(near) for box in ocr.detect(page[top:bottom])
    )
    touched = (box for box in boxes if box.area and rows[box.top : box.bottom].any())
    return [box for box in touched if not any(overlaps(box, other) for other in known)]
