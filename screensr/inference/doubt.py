"""Where a model is guessing: the share of the detail that it expects to get wrong."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.core.machine import cores
from screensr.inference.backend import Backend
from screensr.inference.cells import CELL, contrast, paste
from screensr.inference.geometry import Geometry
from screensr.inference.likeness import blurred
from screensr.inference.planes import Layout, packed
from screensr.inference.selection import Selector
from screensr.inference.spec import ModelLike, NetworkSpec, resolve
from screensr.inference.tiles import Tiler


class Doubt:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def map(
        self, small: Frame, within: Sequence[Box] | None = None, large: Size | None = None
    ) -> Pixels:
        """For each pixel of `small`, or only those `within` these boxes, when it is enlarged to
        `large` or to the default size. 255 is certain error, and 0 where nothing is restored."""
        doubt = self._compute(small, within, large or Geometry().output_size(small.size))
        return np.asarray(cv2.resize(doubt, small.size), np.uint8)

    def of_lines(self, small: Frame, boxes: Sequence[Box], large: Size) -> list[float]:
        """From 0 to 1, for boxes in the enlarged picture: the mean of each column's highest."""
        if not boxes:
            return []
        doubt = self._compute(small, [box.stretched(large, small.size) for box in boxes], large)
        places = (box.stretched(large, Box.of(doubt).size) for box in boxes)
        places = ((box if box.area else box.grown(1)) & Box.of(doubt) for box in places)
        return [round(float(doubt[box.slices].max(0).mean()) / 255, 3) for box in places]

    def _compute(self, small: Frame, within: Sequence[Box] | None, large: Size) -> Pixels:
        """One value for each position of the network's trunk."""
        engine = self._backend.engine_for(large.width / small.size.width)
        tiler, layout = Tiler.of(engine.card), Layout.of(engine.card, small.size, large)
        plain = layout.plain(small)
        source, levels = layout.network_input(small, plain), contrast(plain.y, layout.side)
        cells = levels > 1
        if within is not None:
            wanted = np.zeros_like(cells)
            for box in within:
                near = box.stretched(small.size, layout.size).scaled(1 / layout.side).grown(1)
                wanted[(near & Box.of(cells)).slices] = True
            cells &= wanted
        cells, _ = Selector(engine, layout, self._backend.is_for_text).select(
            plain.y, blurred(plain)[0], levels, cells, np.zeros_like(cells)
        )
        doubt = np.zeros(layout.grid.times(CELL)[::-1], np.uint8)

        def compute(tile: Box) -> None:
            window, inner = tiler.window(tile, layout.grid)
            computed = engine.doubt(packed(source, window))[inner.scaled(CELL / tiler.side).slices]
            paste(doubt[tile.scaled(CELL).slices], computed, cells[tile.slices])

        with ThreadPoolExecutor(cores()) as threads:
            list(threads.map(compute, tiler.cover(cells)))
        return doubt[Box.at(0, 0, layout.size.times(CELL / layout.side)).slices]


def open_doubt(model: ModelLike) -> Doubt | None:
    """None for a model that was not trained to doubt."""
    if not isinstance(spec := resolve(model), NetworkSpec):
        return None
    backend = spec.load("cpu")
    return Doubt(backend) if backend.engine_for(1).has_doubt else None
