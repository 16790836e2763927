"""Recognising text again after it has scrolled, been dragged, or been coded anew.

Everything is compared out of focus, where text looks alike whatever its phase to the pixels.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box, Pixels
from screensr.video.motion import find_shift

CELL = 4
"""The side of the cells in which `Motion.unexplained` answers."""

_BLUR = 1.6
_WINDOW = 12
_MISMATCH = 0.8
"""Over any `_WINDOW` columns, as a share of the text's own contrast."""
_CHANGE = 20
_FAINTEST_CHANGE = 4
"""In levels: what always counts as a change, and the least that does where contrast is low."""
_MOVING_AREAS = 2
_FEWEST_MOVING = 60
"""In cells: more than a pointer leaves and enters."""


@dataclass
class Mark:
    """A piece of the page, and how it looked when it was marked, so that slow change adds up."""

    box: Box
    look: Pixels
    offset: tuple[int, int]
    """Of the box in the look."""

    @property
    def place(self) -> Box:
        """Where the look now lies."""
        x, y = self.offset
        return Box.at(self.box.left - x, self.box.top - y, Box.of(self.look).size)


class Motion:
    """For the (H, W) luma pages of one stream, in order and of one size."""

    def __init__(self) -> None:
        self._page = self._before = self._known = np.zeros((0, 0), np.uint8)
        self._where = np.zeros((0, 0), bool)
        self._shifts: list[tuple[int, int]] = []

    def look_at(self, page: Pixels, where: NDArray[np.bool_] | None = None) -> None:
        """The next page. News outside `where`, a mask on any grid, is kept for a later page."""
        blurred = np.asarray(cv2.GaussianBlur(page, (7, 7), _BLUR), np.uint8)
        if not self._page.size:
            self._page, self._known = blurred, np.zeros_like(_coarse(blurred))
        self._before, self._page, self._shifts = self._page, blurred, []
        if where is not None:
            where = cv2.resize(where.view(np.uint8), self._known.shape[::-1], interpolation=0) > 0
        self._where = np.ones(self._known.shape, bool) if where is None else where
        moving = self._where & (cv2.absdiff(_coarse(self._before), _coarse(blurred)) > _CHANGE)
        while len(self._shifts) < _MOVING_AREAS and moving.sum() > _FEWEST_MOVING:
            if not (shift := find_shift(self._before, self._page, moving)):
                break
            self._shifts.append((round(shift[0]), round(shift[1])))
            moving &= self._differs(self._shifts[-1])

    def mark(self, box: Box, margin: int = 0) -> Mark:
        """A change within `margin` to the left or right also counts."""
        seen = box._replace(left=box.left - margin, right=box.right + margin) & Box.of(self._page)
        return Mark(box, self._page[seen.slices].copy(), (box.left - seen.left, box.top - seen.top))

    def follow(self, mark: Mark) -> bool:
        """Move the mark to where its text now is. False if that is nowhere to be found."""
        place = mark.place
        if np.array_equal(self._page[place.slices], self._before[place.slices]):
            return True
        areas = (place.moved(*shift).grown(2) for shift in [(0, 0), *self._shifts])
        if not (matches := [match for area in areas if (match := self._find(mark.look, area))]):
            return False
        found = min(matches)[1]
        mark.box = mark.box.moved(found.left - place.left, found.top - place.top)
        return True

    def change(self, mark: Mark) -> float:
        """The most that a pixel differs from the mark's look, as a share of its contrast."""
        most = cv2.norm(self._page[mark.place.slices], mark.look, cv2.NORM_INF)
        return max(0, most - 1) / max(1, int(np.ptp(mark.look)))

    def unexplained(self) -> NDArray[np.bool_]:
        """The cells that show new detail, which has not merely moved there. Once for each page."""
        page = _coarse(self._page)
        contrast = cv2.morphologyEx(page, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
        enough = (contrast // 3).clip(_FAINTEST_CHANGE, _CHANGE)
        changed = self._where & (cv2.absdiff(page, self._known) > enough)
        np.copyto(self._known, page, where=changed)
        new = changed & (cv2.absdiff(page, cv2.blur(page, (5, 5))) > enough // 3)
        for shift in self._shifts:
            new &= self._differs(shift)
        return np.asarray(new)

    def _differs(self, shift: tuple[int, int]) -> NDArray[np.bool_]:
        """The cells that are not the last page's, moved by `shift`."""
        whole, (x, y) = Box.of(self._page), shift
        area, difference = whole.moved(x, y) & whole, np.full_like(self._page, 255)
        if area.area:
            before = self._before[area.moved(-x, -y).slices]
            difference[area.slices] = cv2.absdiff(self._page[area.slices], before)
        return _coarse(difference) > _CHANGE

    def _find(self, look: Pixels, area: Box) -> tuple[float, Box] | None:
        """The best match in an area, with its error."""
        area, size = area & Box.of(self._page), Box.of(look).size
        if area.size.width < size.width or area.size.height < size.height:
            return None
        errors = cv2.matchTemplate(self._page[area.slices], look, cv2.TM_SQDIFF)
        error, _, (x, y), _ = cv2.minMaxLoc(errors)
        found = Box.at(area.left + x, area.top + y, size)
        squares = np.square(self._page[found.slices] - look.astype(np.float32)).mean(0)
        worst = np.convolve(squares, np.ones(_WINDOW) / _WINDOW).max()
        return (error, found) if worst <= _MISMATCH**2 * look.var() else None


def _coarse(page: Pixels) -> Pixels:
    """One pixel of each cell, which is enough of a page that is out of focus."""
    return np.ascontiguousarray(page[::CELL, ::CELL])
