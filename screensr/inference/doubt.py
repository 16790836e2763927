"""Where a model is guessing: the share of the detail that it expects to get wrong."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from screensr.core.errors import require_torch
from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.core.machine import cores
from screensr.core.ort import open_session
from screensr.inference.catalog import KERNELS, SHIPPED, doubt_name, model_file, network_of
from screensr.inference.changes import CELL, detailed_cells, in_whole_cells
from screensr.inference.tiles import LARGEST_TILE, cover, surroundings
from screensr.networks.checksum import verify_checksum

_CONTEXT = 6


class Doubt:
    def __init__(self, run: Callable[[Pixels], Pixels]) -> None:
        self._run = run

    def map(self, small: Frame, within: Sequence[Box] | None = None) -> Pixels:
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
            computed = self._run(pixels[None, *outer.slices].copy())
            doubt[tile.scaled(CELL).slices] = computed[0, 0][inner.slices]

        with ThreadPoolExecutor(cores()) as threads:
            list(threads.map(compute, cover(cells, _CONTEXT, LARGEST_TILE)))
        return doubt[small.box.slices]

    def of_lines(self, small: Frame, boxes: Sequence[Box], large: Size) -> list[float]:
        """From 0 to 1, for boxes in the enlarged picture: the mean of each column's highest."""
        places = [box.stretched(large, small.size) for box in boxes]
        places = [(box if box.area else box.grown(1)) & small.box for box in places]
        doubt = self.map(small, places) if places else small.y
        return [round(float(doubt[box.slices].max(0).mean()) / 255, 3) for box in places]


def open_doubt(model: str) -> Doubt | None:
    """None for a model that was not trained to doubt."""
    if (name := network_of(model)) in KERNELS:
        return None
    path = model_file(name)
    if name in SHIPPED or path.suffix == ".onnx":
        path = path.with_name(doubt_name(re.sub(r"-x\d$", "", path.stem)))
        if not path.is_file():
            return None
        verify_checksum(path)
        session = open_session(path)
        return Doubt(lambda tiles: session.run(None, {"small": tiles})[0])
    require_torch()
    from screensr.inference.torch_backend import torch_doubt

    return Doubt(run) if (run := torch_doubt(path)) else None
