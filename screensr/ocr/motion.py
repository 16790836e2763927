"""Recognising text again after it has scrolled, been dragged, or been coded anew.

Everything is compared out of focus, where text looks alike whatever its phase to the pixels.
"""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels

_BLUR = 1.6
_REACH = 96
_WINDOW = 12
_MISMATCH = 0.8
"""Over any `_WINDOW` columns, as a share of the text's own contrast."""
_CHANGE = 20
_SHIFTS_TRIED = 3


@dataclass
class Mark:
    """A piece of the page, and how it looked when it was marked, so that slow change adds up."""

    box: Box
    look: Pixels
    offset: tuple[int, int]
    """Of the box in the look."""


class Motion:
    def __init__(self, page: Pixels) -> None:
        self._page = _blurred(page)
        self._before, self._known = self._page, np.zeros_like(page)
        self._shifts: Counter[tuple[int, int]] = Counter()

    def look_at(self, page: Pixels) -> None:
        """The next frame, of the same size."""
        self._before, self._page, self._shifts = self._page, _blurred(page), Counter()

    def mark(self, box: Box, margin: int = 0) -> Mark:
        """A change within `margin` to the left or right also counts."""
        seen = box._replace(left=box.left - margin, right=box.right + margin) & Box.of(self._page)
        return Mark(box, self._page[seen.slices].copy(), (box.left - seen.left, box.top - seen.top))

    def follow(self, mark: Mark, searches: bool) -> bool:
        """Move the mark to where its text now is, if it is still there. Without `searches`, it can
        only have moved as others did: a short word would be found in too many places."""
        x, y = mark.offset
        place = Box.at(mark.box.left - x, mark.box.top - y, Box.of(mark.look).size)
        if np.array_equal(self._page[place.slices], self._before[place.slices]):
            return True
        likely = [(0, 0), *(shift for shift, _ in self._shifts.most_common(_SHIFTS_TRIED))]
        for area in [
            *(place.moved(*s).grown(2) for s in likely),
            *[place.grown(_REACH)] * searches,
        ]:
            if found := self._find(mark.look, area):
                shift = found.left - place.left, found.top - place.top
                mark.box = mark.box.moved(*shift)
                self._shifts[shift] += searches and max(map(abs, shift)) > 1
                return True
        return False

    def unexplained(self) -> np.ndarray:
        """The pixels that show new detail, which has not merely moved there. Once a frame."""
        page, whole = self._page, Box.of(self._page)
        changed = np.asarray(cv2.absdiff(page, self._known)) > _CHANGE
        self._known = np.asarray(cv2.copyTo(page, changed.view(np.uint8), self._known), np.uint8)
        new = changed & (cv2.absdiff(page, cv2.blur(page, (9, 9))) > _CHANGE // 4)
        for (x, y), _ in (+self._shifts).most_common(_SHIFTS_TRIED):
            area = whole.moved(x, y) & whole
            before = self._before[area.moved(-x, -y).slices]
            new[area.slices] &= cv2.absdiff(page[area.slices], before) > _CHANGE
        return np.asarray(new)

    def _find(self, look: Pixels, area: Box) -> Box | None:
        area, size = area & Box.of(self._page), Box.of(look).size
        if area.size.width < size.width or area.size.height < size.height:
            return None
        x, y = cv2.minMaxLoc(cv2.matchTemplate(self._page[area.slices], look, cv2.TM_SQDIFF))[2]
        found = Box.at(area.left + x, area.top + y, size)
        squares = np.square(self._page[found.slices] - look.astype(np.float32)).mean(0)
        worst = np.convolve(squares, np.ones(_WINDOW) / _WINDOW).max()
        return found if worst <= _MISMATCH**2 * look.var() else None


def _blurred(page: Pixels) -> Pixels:
    return np.asarray(cv2.GaussianBlur(page, (7, 7), _BLUR), np.uint8)
