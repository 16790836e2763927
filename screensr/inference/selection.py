"""Which cells are worth running the network on: not cameras, playing video or sharp text."""

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels, Size
from screensr.inference.cells import Cells, Levels
from screensr.inference.engine import GAIN_CELL, Engine
from screensr.inference.tiles import Tiler

_WORTH = 1.5
"""The least predicted fall in squared error, in levels², for which a still cell is restored."""
_WORTH_IN_VIDEO = 8.0
"""The same where the picture keeps changing. Blurred text gains tens to hundreds."""
_HYSTERESIS = 0.5
"""A restored cell stays so down to this share of either, so that it does not flicker."""
_ACTIVITY_RATE = 0.1
_TILER = Tiler(GAIN_CELL, 3 * GAIN_CELL, call_cost=600)
_LARGEST_TILE = 20_000


def predicted_gain(engine: Engine, luma: Pixels, cells: Cells) -> Levels:
    """For each of the `cells` of a plainly enlarged picture, and 0 for the others."""
    gain, grid = np.zeros(cells.shape, np.float32), Box.of(cells).size
    for tile in [Box.of(cells)] if engine.on_gpu else _TILER.cover(cells, _LARGEST_TILE):
        window, inner = _TILER.window(tile, grid)
        gain[tile.slices] = engine.gain(luma[window.slices])[inner.scaled(1 / GAIN_CELL).slices]
    return gain * cells


def worth_restoring(engine: Engine, luma: Pixels, cells: Cells) -> Cells:
    """Those of the cells that a single picture has restored."""
    return predicted_gain(engine, luma, cells) > _WORTH if engine.has_gain else cells


class Selector:
    """Asks the model's gain predictor, and asks more of an area the longer it keeps changing."""

    def __init__(self, engine: Engine, grid: Size) -> None:
        self._engine = engine
        self._activity = np.zeros(grid[::-1], np.float32)
        """The share of recent frames in which each cell changed."""

    def watch(self, changed: Cells) -> None:
        self._activity += _ACTIVITY_RATE * (changed - self._activity)

    def select(self, luma: Pixels, cells: Cells, restored: Cells) -> tuple[Cells, Cells]:
        """Those of the `cells` to restore, and those that would be if they were still."""
        if not self._engine.has_gain or not cells.any():
            return cells, np.zeros_like(cells)
        busy = np.asarray(cv2.blur(self._activity, (5, 5))) > 0.3
        gain = predicted_gain(self._engine, luma, cells) / np.where(restored, _HYSTERESIS, 1)
        wanted = gain > np.where(busy, _WORTH_IN_VIDEO, _WORTH)
        return wanted, (gain > _WORTH) & ~wanted
