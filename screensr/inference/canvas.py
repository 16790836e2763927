"""The enlarged picture, kept between frames and repainted where the input changed."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.inference.changes import CELL, Cells, Change, ChangeTracker, as_cells, bounds
from screensr.inference.engine import Engine, Planes
from screensr.inference.tiles import LARGEST_TILE, cost, cover, surroundings
from screensr.video.convert import crop, resize

_LARGEST_LIVE_TILE = 6_000
_FIRST_SECONDS_PER_PIXEL = 3e-6
_PAINTING_SHARE = 0.15
"""The part of a frame's budget that is kept for what follows the network."""

Pending = Callable[[], Frame]
"""Waits for a frame's result. These must be called in the order of their frames."""


class TiledCanvas:
    """Computes changed rectangles on a pool of threads.

    With a `budget` in seconds, tiles that do not fit in it wait for a later frame.
    """

    def __init__(
        self, engine: Engine, size: Size, threads: ThreadPoolExecutor, budget: float | None = None
    ) -> None:
        self.size = size
        self._engine, self._threads, self._budget = engine, threads, budget
        assert engine.card.context is not None
        scale, self._context = engine.card.scale, engine.card.context
        # The output's chroma can only be moved by whole samples.
        self._tracker = ChangeTracker(size, scroll_step=1 + scale % 2)
        self._sides = (CELL * scale, CELL * scale // 2, CELL * scale // 2)
        self._planes = tuple(
            np.empty(self._tracker.grid.times(s)[::-1], np.uint8) for s in self._sides
        )
        self._shown: Planes = ()
        self._deferred: Cells | None = None
        self._seconds_per_pixel = _FIRST_SECONDS_PER_PIXEL

    def submit(self, frame: Frame) -> Pending:
        started = time.perf_counter()
        change = self._tracker.update(frame, self._deferred)
        if change is None:
            return lambda: replace(frame.with_planes(self._shown), unchanged=True)
        deadline = self._budget and started + self._budget * (1 - _PAINTING_SHARE)
        largest = _LARGEST_LIVE_TILE if deadline else LARGEST_TILE
        whole = [Box.at(0, 0, self._tracker.grid)]
        tiles = whole if self._engine.on_gpu else cover(change.detailed, self._context, largest)
        # A screen that keeps changing at its top must not starve the rest.
        if (deferred := self._deferred) is not None:
            tiles.sort(key=lambda tile: not deferred[tile.slices].any())
        # The first tile always runs, so that even a machine too slow for the budget converges.
        jobs = {
            tile: self._threads.submit(self._compute, change.pixels, tile, deadline if n else None)
            for n, tile in enumerate(tiles)
        }
        return lambda: self._paint(frame, change, jobs)

    def _compute(self, pixels: Pixels, tile: Box, deadline: float | None) -> Planes | None:
        started = time.perf_counter()
        work = cost(tile, self._context)
        if deadline and started + work * self._seconds_per_pixel > deadline:
            return None
        inner, outer = surroundings(tile, self._context, self._tracker.grid)
        planes = self._engine.run(pixels[outer.slices])
        rate = (time.perf_counter() - started) / work
        self._seconds_per_pixel += 0.2 * (rate - self._seconds_per_pixel)
        return tuple(
            plane[inner.scaled(side / CELL).slices]
            for plane, side in zip(planes, self._sides, strict=True)
        )

    def _paint(self, frame: Frame, change: Change, jobs: dict[Box, Future[Planes | None]]) -> Frame:
        self._paint_scrolled(change)
        self._paint_flat(change)
        deferred = np.zeros_like(change.detailed)
        for tile, job in jobs.items():
            if (planes := job.result()) is None:
                deferred[tile.slices] = change.detailed[tile.slices]
            else:
                self._paste(planes, tile, change.detailed)
        self._deferred = deferred if deferred.any() else None
        if self._deferred is not None:
            self._paint_plain(frame, change, deferred)
        large = Box.at(0, 0, self.size.times(self._engine.card.scale))
        self._shown = tuple(p.copy() for p in crop(frame.with_planes(self._planes), large).planes)
        return replace(frame.with_planes(self._shown), unchanged=False)

    def _paste(self, planes: Planes, tile: Box, cells: Cells) -> None:
        """Only the given cells: the others in the tile keep their pixels, so they never flicker."""
        wanted = cells[tile.slices].nonzero()
        for target, source, side in zip(self._planes, planes, self._sides, strict=True):
            as_cells(target, side)[tile.slices][wanted] = as_cells(source, side)[wanted]

    def _paint_scrolled(self, change: Change) -> None:
        if (area := bounds(change.scrolled)).area:
            source = area.scaled(CELL).moved(-change.shift[0], -change.shift[1])
            planes = zip(self._planes, self._sides, strict=True)
            moved = tuple(plane[source.scaled(side / CELL).slices] for plane, side in planes)
            self._paste(moved, area, change.scrolled)

    def _paint_flat(self, change: Change) -> None:
        where = change.flat.nonzero()
        if count := len(where[0]):
            column = as_cells(change.pixels, CELL)[where].reshape(-1, CELL, 3)
            for target, source, side in zip(
                self._planes, cv2.split(column), self._sides, strict=True
            ):
                large = cv2.resize(
                    source, (side, side * count), interpolation=cv2.INTER_NEAREST_EXACT
                )
                as_cells(target, side)[where] = large.reshape(count, side, side)

    def _paint_plain(self, frame: Frame, change: Change, cells: Cells) -> None:
        padded = frame.with_planes(np.asarray(p, np.uint8) for p in cv2.split(change.pixels))
        plain = resize(padded, padded.size.times(self._engine.card.scale))
        self._paste(plain.planes, Box.at(0, 0, self._tracker.grid), cells)
