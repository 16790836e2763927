"""A model at work on one stream, with whatever it remembers of earlier frames."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from screensr.core.choices import Device
from screensr.core.frame import Box, Frame, Size
from screensr.inference.backend import Backend
from screensr.inference.canvas import Pending, TiledCanvas
from screensr.inference.changes import CELL, in_whole_cells, same_picture
from screensr.inference.engine import Engine
from screensr.inference.tiles import cover, surroundings
from screensr.video.convert import Kernel, crop, resize

_LARGEST_CPU_TILE, _LARGEST_GPU_TILE = 600_000, 2_200_000
"""Input pixels that a network of unknown reach gets at once, which bounds the memory."""
_UNKNOWN_CONTEXT = 32


class Settings(NamedTuple):
    device: Device
    threads: ThreadPoolExecutor
    budget: float | None
    """Seconds for each frame."""
    subsample: bool
    """Whether 4:2:0 is all that is wanted."""


class Session(Protocol):
    def submit(self, frame: Frame, size: Size) -> Pending:
        """Start on the next frame. The result has the model's nearest size to `size`."""

    def reset(self) -> None:
        """Forget the frames so far."""


class InterpolationSession:
    def __init__(self, kernel: Kernel, settings: Settings) -> None:
        self._kernel, self._settings = kernel, settings

    def submit(self, frame: Frame, size: Size) -> Pending:
        frame, (_, threads, _, subsample) = replace(frame, unchanged=False), self._settings
        return threads.submit(resize, frame, size, self._kernel, subsample).result

    def reset(self) -> None:
        pass


class NetworkSession:
    """Starts afresh when the input's size or the network's scale changes."""

    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend, self._settings = backend, settings
        self._sizes: tuple[Size, Size] | None = None

    def submit(self, frame: Frame, size: Size) -> Pending:
        if self._sizes != (frame.size, size):
            self._sizes = frame.size, size
            factor = max(size.width / frame.size.width, size.height / frame.size.height)
            engine, (_, threads, budget, _) = self._backend.engine_for(factor), self._settings
            self._canvas = (
                TiledCanvas(engine, frame.size, threads, budget)
                if engine.card.is_local
                else _WholeFrames(engine)
            )
        return self._canvas.submit(frame)

    def reset(self) -> None:
        self._sizes = None


class _WholeFrames:
    """For a network that looks at the whole frame or at past ones: any change recomputes
    everything, until it has left the network's memory."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._history: deque[Frame] = deque(maxlen=engine.card.frames)

    def submit(self, frame: Frame) -> Pending:
        history = self._history
        unchanged = bool(history) and all(same_picture(frame, past) for past in history)
        if not unchanged:
            kept = frame.with_planes(plane.copy() for plane in frame.planes)
            history.extend([kept] * (1 if history else self._engine.card.frames))
            self._shown = self._compute(frame)
        result = replace(frame.with_planes(self._shown.planes), unchanged=unchanged)
        return lambda: result

    def _compute(self, frame: Frame) -> Frame:
        pixels = np.concatenate([in_whole_cells(past) for past in self._history], 2)
        scale, context = self._engine.card.scale, self._engine.card.context or _UNKNOWN_CONTEXT
        grid, sides = Box.of(pixels).size.times(1 / CELL), (scale, scale / 2, scale / 2)
        planes = [np.empty(grid.times(CELL * side)[::-1], np.uint8) for side in sides]
        largest = _LARGEST_GPU_TILE if self._engine.on_gpu else _LARGEST_CPU_TILE
        for tile in cover(np.ones(grid[::-1], bool), context, largest):
            inner, outer = surroundings(tile, context, grid)
            computed = self._engine.run(pixels[outer.slices])
            for plane, part, side in zip(planes, computed, sides, strict=True):
                plane[tile.scaled(CELL * side).slices] = part[inner.scaled(side).slices]
        return crop(frame.with_planes(planes), frame.box.scaled(scale))
