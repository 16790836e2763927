"""Finding each line of a video once, when it appears, and following it from then on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box, Pixels, Size
from screensr.ocr.detection import areas, find_lines
from screensr.ocr.engine import Ocr
from screensr.ocr.lines import overlaps
from screensr.ocr.motion import CELL, Mark, Motion

_REACH = Size(40 // CELL, 16 // CELL)
"""In cells, how much of its surroundings the engine sees of something new."""
_CUT = 0.5
"""The share of the lines that is gone when the screen shows something else."""
_PLAIN_CHANGE = 0.25


@dataclass(eq=False)
class Track:
    """A line's pixels, for as long as they can be followed."""

    mark: Mark
    due: int
    """The age at which it is read."""
    age: int = 0
    step: tuple[int, int] = (0, 0)
    """How far it has just moved."""
    has_moved: bool = False
    """Since it was marked."""
    change: float = 0
    """How much it differs from when it was marked, as a share of its contrast."""

    @property
    def box(self) -> Box:
        return self.mark.box

    @property
    def plainly_changed(self) -> bool:
        """More than a codec or a step between pixels would explain."""
        return self.change > _PLAIN_CHANGE * (2 if self.has_moved else 1)


class LineTracker:
    """For the (H, W) luma pages of one stream, in order and of one size.

    A line that is being typed or uncovered changes at every frame, and so would its reading. Such
    a line is due only once it has held still for `settle` pages.
    """

    def __init__(self, ocr: Ocr, settle: int = 4) -> None:
        self._ocr, self._settle = ocr, settle
        self.motion = Motion()
        self.tracks: list[Track] = []

    @property
    def is_waiting(self) -> bool:
        return any(track.age < track.due for track in self.tracks)

    def update(self, page: Pixels, where: NDArray[np.bool_] | None = None) -> list[Track]:
        """Bring `tracks` up to date, and return those that are due to be read.

        New lines are looked for only in `where`, a mask on any grid that covers the page.
        """
        self.motion.look_at(page, where)
        followed = [track for track in self.tracks if self._advance(track)]
        new = self.motion.unexplained()
        for track in followed:
            new[_cells(track.box.grown(CELL))] = False
        # New ink just beside a line is more of it, so that line is found again.
        kept = {t.box: t for t in followed if not new[_cells(_widened(t.box))].any()}
        gone = [track for track in self.tracks if kept.get(track.box) is not track]
        is_cut = len(gone) > _CUT * len(self.tracks) > 1
        restless = [] if is_cut else [track.box for track in gone if track.age <= self._settle]
        self.tracks = list(kept.values())
        for track in gone:
            new[_cells(track.box)] = True
        for area in areas(new, _REACH):
            area = area.scaled(CELL) & Box.of(page)
            for box in find_lines(self._ocr, page, area):
                if new[_cells(box)].any() and not any(overlaps(box, o) for o in kept):
                    waits = any(overlaps(box, o.grown(o.size.height // 2)) for o in restless)
                    self.tracks.append(Track(self._mark(box), self._settle * waits))
        return [track for track in self.tracks if track.age == track.due]

    def remember(self, track: Track) -> None:
        """Measure its later change from how it looks now."""
        track.mark, track.has_moved, track.change = self._mark(track.box), False, 0

    def _mark(self, box: Box) -> Mark:
        return self.motion.mark(box, box.size.height // 2)

    def _advance(self, track: Track) -> bool:
        before = track.box
        track.age += 1
        if found := self.motion.follow(track.mark):
            track.step = track.box.left - before.left, track.box.top - before.top
            track.has_moved |= any(track.step)
            track.change = self.motion.change(track.mark)
        return found


def _widened(box: Box) -> Box:
    """The middle rows of a line, with room for a space and a letter at either end."""
    reach, trim = box.size.height + CELL, box.size.height // 4
    return Box(box.left - reach, box.top + trim, box.right + reach, box.bottom - trim)


def _cells(box: Box) -> tuple[slice, slice]:
    """The cells whose pixel lies in a box."""
    return Box(*(max(0, -(-edge // CELL)) for edge in box)).slices
