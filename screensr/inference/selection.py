"""Which cells are worth running the network on: not cameras, playing video or sharp text."""

import math

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels
from screensr.inference.cells import Cells, Levels, bounds, grown
from screensr.inference.content import background_share, sharp_cells
from screensr.inference.engine import GAIN_CELL, Engine
from screensr.inference.planes import Layout
from screensr.inference.tiles import Tiler

_WORTH = 1.5
"""The least predicted fall in squared error, in levels², for which a cell is restored."""
_WORTH_IF_BUSY = 6.0
"""Where the picture keeps changing. Blurred text gains tens to hundreds."""
_WORTH_IF_PHOTOGRAPH = 100.0
_WORTH_BESIDE_SHARP, _SHARP_MARGIN = 150.0, 8
_GAINING_SHARE, _LARGE_GAIN = 0.11, 1000.0
"""Without a predictor, restoring a busy cell is taken to remove an error of this share of its
contrast, so that a scroll's smears are skipped. A still cell is always worth it."""
_PHOTOGRAPH, _VIDEO, _LONG_VIDEO = 0.64, 0.68, 0.8
"""Below these shares of background, an area is no text: if it is still, busy, or always busy."""
_SURELY_TEXT, _VIDEO_MARGIN = 0.9, 4
_HYSTERESIS = 0.5, 0.03
"""By how much less gain and background a restored cell stays so, which keeps it from flickering."""
_ACTIVITY_RATES = np.array([0.1, 0.02], np.float32)
_BUSY, _ALWAYS_BUSY = 0.25, 0.5
_VIDEO_PERIOD = 4
"""An area that was found to be video is looked at again after this many frames."""
_LEAST_ENLARGEMENT = 1.25
"""From here on, nothing in the enlargement can be sharp."""
_SURROUNDINGS = 7
_TILER = Tiler(GAIN_CELL, 3 * GAIN_CELL, call_cost=600)
_LARGEST_TILE = 20_000


class Selector:
    """Asks the model's gain predictor. An area that is sharp, looks like a photograph or keeps
    changing has to promise more, and one that does the last two is video and is left alone."""

    def __init__(self, engine: Engine, layout: Layout, is_for_text: bool) -> None:
        self._engine = engine
        self._selects = is_for_text and layout.side == GAIN_CELL
        self._may_be_sharp = layout.size.width < _LEAST_ENLARGEMENT * layout.small.width
        self._activity = np.zeros((*layout.grid[::-1], 2), np.float32)
        """The share of about the last 10 and the last 50 frames in which each cell changed."""
        self.overruled = np.zeros(layout.grid[::-1], bool)
        """Cells last skipped for their looks. They may hold text, which must not be copied so."""
        self._video, self._frames = self.overruled.copy(), 0

    def watch(self, changed: Cells, detailed: Cells) -> None:
        self._frames += 1
        self.overruled &= detailed
        self._activity += _ACTIVITY_RATES * (changed[..., None] - self._activity)

    def select(
        self, luma: Pixels, blurred: Pixels, contrast: Levels, cells: Cells, restored: Cells
    ) -> tuple[Cells, Cells]:
        """Those of the `cells` to restore, and those to ask about again once they are still."""
        if not self._selects:
            return cells, np.zeros_like(cells)
        if self._frames % _VIDEO_PERIOD == 0:
            self._video[:] = False
        postponed, cells = cells & self._video, cells & ~self._video
        if not cells.any():
            return cells, postponed
        lately, for_long = cv2.split(cv2.blur(self._activity, (5, 5)))
        busy = np.asarray(lately > _BUSY)
        worth = np.where(busy, _WORTH_IF_BUSY, _WORTH) * np.where(restored, _HYSTERESIS[0], 1)
        area = bounds(cells).grown(_SURROUNDINGS) & Box.of(cells)
        place, pixels = area.slices, area.scaled(GAIN_CELL).slices
        still, moving, bonus = ~busy[place], busy[place], _HYSTERESIS[1] * restored[place]
        # Still text beside a camera must not vouch for it, nor the camera speak against the text.
        if (still & cells[place]).any():
            share = background_share(blurred[pixels], still) + bonus
            worth[place][still & (share < _PHOTOGRAPH)] = _WORTH_IF_PHOTOGRAPH
        if (moving & cells[place]).any():
            share = background_share(blurred[pixels], moving) + bonus
            camera = moving & (for_long[place] > _ALWAYS_BUSY) & (share < _LONG_VIDEO)
            # A plain wall or a dark corner is part of the camera's picture too.
            video = (share < _VIDEO) | grown(camera, _VIDEO_MARGIN) & (share < _SURELY_TEXT)
            worth[place][moving & video] = math.inf
            self._video[place] |= moving & video & (for_long[place] > _BUSY)
        if self._may_be_sharp:
            sharp, beside = sharp_cells(luma[pixels])
            near = grown(beside, _SHARP_MARGIN)
            worth[place] = np.maximum(worth[place], _WORTH_BESIDE_SHARP * near)
            worth[place][sharp] = math.inf
        if self._engine.has_gain:
            gain = self._gain(luma, cells & np.isfinite(worth))
        else:
            gain = np.where(busy, np.square(_GAINING_SHARE * contrast), _LARGE_GAIN) * cells
        wanted = gain > worth
        self.overruled = np.where(cells, ~wanted & (worth > _WORTH_IF_BUSY), self.overruled)
        return wanted, postponed | cells & busy & ~wanted

    def _gain(self, luma: Pixels, cells: Cells) -> Levels:
        """For each of the `cells`, and 0 for the others."""
        engine, gain = self._engine, np.zeros(cells.shape, np.float32)
        for tile in [Box.of(cells)] if engine.on_gpu else _TILER.cover(cells, _LARGEST_TILE):
            window, inner = _TILER.window(tile, Box.of(cells).size)
            gain[tile.slices] = engine.gain(luma[window.slices])[inner.scaled(1 / GAIN_CELL).slices]
        return gain * cells
