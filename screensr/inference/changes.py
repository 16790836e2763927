"""Deciding, for each cell of a frame, where its output comes from.

Everything is compared on the plain enlargement, at the output's grid, where a scroll is usually
a whole number of pixels even if it is not in the input.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from screensr.core.frame import Frame, Size
from screensr.inference.cells import Cells, Levels, paste
from screensr.inference.engine import Planes
from screensr.inference.likeness import Likeness, blurred
from screensr.inference.scrolling import Move, MoveFinder, apply_moves
from screensr.inference.selection import Selector

SETTLE = 0.25
"""Seconds for which a provisional result may stay once it has stopped moving."""
REFRESH = 1.0
"""Seconds between the frames in which all faint changes are computed, in as few tiles as can be."""

_SHORTEST_FRAME = 1 / 120
_FLAT = 1
"""Levels of contrast that leave nothing to restore."""
_TEXTURED = 20
_INVISIBLE, _FAINT, _MILD = 0.025, 0.06, 0.13
"""Shares of a cell's contrast; see `ChangeTracker._changed`."""


class Plan(NamedTuple):
    """Cells that are in none of these show the plain enlargement. One that is both kept and
    computed keeps its pixels if there is no time to compute it."""

    keep: Cells
    moves: list[Move]
    compute: Cells


def _is_cut(before: Levels, now: Levels) -> bool:
    """Whether most of the detail, by these contrasts, has come or gone."""
    low, high = np.minimum(before, now), np.maximum(before, now)
    textured = high > _TEXTURED
    return bool(2 * np.count_nonzero(textured & (high > 2 * low)) > np.count_nonzero(textured))


class ChangeTracker:
    """Compares each frame with its reference: the pixels that each cell was last decided from.
    They move with a copied cell, so that small differences add up until they count.

    A copy is provisional. It is computed once it has been still for `SETTLE` seconds, so a change
    that was too faint to tell from the codec's noise cannot outlast the scroll.
    """

    def __init__(self, grid: Size, likeness: Likeness, selector: Selector) -> None:
        self._likeness, self._selector = likeness, selector
        self._scrolls = MoveFinder(likeness)
        self._reference: Planes = ()
        self._previous: Planes = ()
        self._contrast = np.zeros(grid[::-1], np.float32)
        self._restored = np.zeros(grid[::-1], bool)
        self._noisy = self._restored.copy()
        """Cells that are known to differ from their reference by noise."""
        self._deferred = self._restored.copy()
        self._due = np.full(grid[::-1], np.inf, np.float32)
        """Seconds until a provisional cell is decided again."""
        self._until_refresh = REFRESH
        self._time: Fraction | None = None
        self._lasts = False
        """Whether this frame may be on show too long for anything in it to be provisional."""

    def advance(self, frame: Frame) -> bool:
        """Call for every frame. Returns whether there is work even if nothing has changed."""
        gap = 0 if self._time is None else abs(frame.time - self._time)
        seconds = max(float(gap), float(frame.duration), _SHORTEST_FRAME)
        self._time, self._lasts = frame.time, seconds >= SETTLE
        self._due -= seconds
        self._until_refresh = (self._until_refresh - seconds) % REFRESH
        return bool(self._deferred.any() or (self._due <= 0).any())

    def defer(self, cells: Cells) -> None:
        """These cells of the last plan were not computed, for lack of time."""
        self._deferred = cells

    def plan(self, plain: Frame) -> Plan:
        """`plain` is 4:2:0, in whole cells."""
        now = blurred(plain)
        contrast = self._likeness.contrast(now)
        if self._reference:
            changed = self._changed(now, contrast)
        else:
            self._reference = tuple(plane.copy() for plane in now)
            changed = np.ones_like(self._restored)
        detailed = contrast > _FLAT
        undecided = changed | (self._due <= 0) | self._restored & ~detailed
        finished = ~self._deferred & ~self._selector.overruled
        wanted, doubtful = self._selector.select(
            plain.y, now[0], contrast, undecided & detailed, self._restored
        )
        wanted |= self._deferred & ~undecided
        undecided |= self._deferred
        moves = []
        if self._restored.any() and not self._lasts:
            moves = self._scrolls.find(self._reference, now, wanted & changed, finished, contrast)
        # Slides in quick succession must not pass for video.
        is_cut = not moves and _is_cut(self._contrast, contrast)
        self._selector.watch(changed & (not is_cut), detailed)
        self._contrast = contrast
        keep = self._restored & ~changed & (wanted | ~undecided)
        moved = np.logical_or.reduce([np.zeros_like(keep), *(move.cells for move in moves)])
        apply_moves(moves, self._reference, self._reference)
        for target, source in zip(self._reference, now, strict=True):
            paste(target, source, undecided & ~moved)
        self._previous, self._deferred = now, np.zeros_like(keep)
        self._restored, self._noisy = keep | wanted, self._noisy & ~undecided | moved
        self._due[undecided] = np.inf
        self._due[moved | doubtful] = SETTLE
        return Plan(keep, moves, wanted & ~moved)

    def _changed(self, now: Planes, contrast: Levels) -> Cells:
        """The cells that cannot stay as they are.

        Mild noise that the whole picture shares, as at a key frame, is let pass. Strong noise may
        be the encoder improving the picture, so it waits for the next refresh, as faint changes do.
        """
        likeness, restored = self._likeness, self._restored
        error = likeness.difference(now, self._reference)
        differs = ~likeness.within(error, contrast, _INVISIBLE)
        alike = restored & likeness.within(error, contrast)
        faded = likeness.faded(now, self._reference, alike)
        if not (differs & restored).any():
            return differs | faded
        step = likeness.difference(now, self._previous)
        noise = likeness.noise(step, contrast, restored)
        # Cells that are known to be noisy show a real change only by its suddenness.
        news = np.where(self._noisy, step, error)
        stays = alike & likeness.within(news, contrast, max(noise, _FAINT))
        waits = differs & stays & ~likeness.within(news, contrast, _INVISIBLE)
        if noise:
            stays |= alike & likeness.within(step, contrast, noise)
            self._noisy |= differs & stays
            waits = differs & stays & (likeness.noise(error, contrast, alike) > _MILD)
        self._due[waits] = np.minimum(self._due[waits], 0 if self._lasts else self._until_refresh)
        return differs & ~stays | faded
