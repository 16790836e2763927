"""Recognising lines again after they have scrolled, been dragged, or been coded anew.

Everything is compared out of focus, where a line looks alike whatever its phase to the pixels.
"""

from collections import Counter

import cv2
import numpy as np

from screensr.frame import Box, Pixels

Shift = tuple[int, int]

_BLUR = 1.6
_REACH = 96
_WINDOW = 10
_MISMATCH = 0.7
"""Over any `_WINDOW` columns, as a share of the line's own contrast."""
_CHANGE = 20
_SHIFTS_TRIED = 3


class Motion:
    def __init__(self) -> None:
        self._page = self._before = np.zeros((0, 0), np.uint8)
        self._looks: dict[Box, Pixels] = {}
        """Each line as it was when it was read, so that slow change adds up."""
        self._followed: dict[Box, Pixels] = {}
        self._shifts: Counter[Shift] = Counter()

    def look_at(self, page: Pixels) -> None:
        self._before, self._page = (
            self._page,
            np.asarray(cv2.GaussianBlur(page, (7, 7), _BLUR), np.uint8),
        )
        self._looks, self._followed, self._shifts = self._followed, {}, Counter()

    def remember(self, box: Box) -> None:
        self._followed[box] = self._page[self._around(box).slices].copy()

    def keep(self, box: Box) -> None:
        self._followed[box] = self._looks[box]

    def follow(self, box: Box) -> Shift | None:
        """How far the line that was in this box has moved, or None if it is gone or changed."""
        look, place = self._looks[box], self._around(box)
        likely = [(0, 0), *(shift for shift, _ in self._shifts.most_common(_SHIFTS_TRIED))]
        for (x, y), reach in [*((shift, 1) for shift in likely), ((0, 0), _REACH)]:
            if found := self._find(look, place.moved(x, y).grown(reach)):
                shift = found.left - place.left, found.top - place.top
                if self._around(box.moved(*shift)).size != found.size:
                    return None
                self._followed[box.moved(*shift)] = look
                self._shifts[shift] += 1
                return shift
        return None

    def unexplained(self, changed: np.ndarray) -> np.ndarray:
        """Of the `changed` pixels, those that show detail which has not merely moved there."""
        if self._before.shape != self._page.shape:
            return changed
        page, whole = self._page, Box.of(self._page)
        new = changed & (cv2.absdiff(page, cv2.blur(page, (9, 9))) > _CHANGE // 4)
        for (x, y), _ in self._shifts.most_common(_SHIFTS_TRIED):
            area = whole.moved(x, y) & whole
            before = self._before[area.moved(-x, -y).slices]
            new[area.slices] &= cv2.absdiff(page[area.slices], before) > _CHANGE
        for box in self._followed:
            new[box.slices] = False
        return np.asarray(new)

    def _around(self, box: Box) -> Box:
        """With room for a letter at either end, since typing lengthens a line."""
        reach = box.size.height // 2
        return box._replace(left=box.left - reach, right=box.right + reach) & Box.of(self._page)

    def _find(self, look: Pixels, area: Box) -> Box | None:
        area, size = area & Box.of(self._page), Box.of(look).size
        if area.size.width < size.width or area.size.height < size.height:
            return None
        errors = cv2.matchTemplate(self._page[area.slices], look, cv2.TM_SQDIFF)
        x, y = cv2.minMaxLoc(errors)[2]
        found = Box.at(area.left + x, area.top + y, size)
        squares = np.square(self._page[found.slices] - look.astype(np.float32)).mean(0)
        worst = np.convolve(squares, np.ones(_WINDOW) / _WINDOW).max()
        return found if worst <= _MISMATCH**2 * look.var() else None
