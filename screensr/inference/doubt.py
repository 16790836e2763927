"""Where a model is guessing: the share of the detail that it expects to get wrong."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.core.machine import cores
from screensr.inference.changes import CELL, detailed_cells, in_whole_cells
from screensr.inference.engine import Engine
from screensr.inference.spec import ModelLike, NetworkSpec, resolve
from screensr.inference.tiles import LARGEST_TILE, cover, surroundings

_CONTEXT = 6


class Doubt:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def map(
        self, small: Frame, within: Sequence[Box] | None = None, large: Size | None = None
    ) -> Pixels:
        """For each input pixel, or only for those `within` these boxes. 255 is certain error."""
        pixels = in_whole_cells(small)
        cells = detailed_cells(pixels)
        if within is not None:
            wanted = np.zeros_like(cells)
            for box in within:
                wanted[(box.grown(CELL).scaled(1 / CELL) & Box.of(cells)).slices] = True
            cells = cells & wanted
        doubt = np.zeros(pixels.shape[:2], np.uint8)

        def compute(tile: Box) -> None:
            inner, outer = surroundings(tile, _CONTEXT, Box.of(cells).size)
            computed = self._engine.doubt(pixels[outer.slices])
            doubt[tile.scaled(CELL).slices] = computed[inner.slices]

        with ThreadPoolExecutor(cores()) as threads:
            list(threads.map(compute, cover(cells, _CONTEXT, LARGEST_TILE)))
        return doubt[small.box.slices]

    def of_lines(self, small: Frame, boxes: Sequence[Box], large: Size) -> list[float]:
        """From 0 to 1, for boxes in the enlarged picture: the mean of each column's highest."""
        places = [box.stretched(large, small.size) for box in boxes]
        places = [(box if box.area else box.grown(1)) & small.box for box in places]
        doubt = self.map(small, places) if places else small.y
        return [round(float(doubt[box.slices].max(0).mean()) / 255, 3) for box in places]


def open_doubt(model: ModelLike) -> Doubt | None:
    """None for a model that was not trained to doubt."""
    if not isinstance(spec := resolve(model), NetworkSpec):
        return None
    engine = spec.load("cpu").engine_for(1)
    return Doubt(engine) if engine.has_doubt else None
