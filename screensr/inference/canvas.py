"""The output picture, put together in each frame from plain, kept, moved and computed cells."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from screensr.core.frame import Box, Frame
from screensr.inference.budget import Budget
from screensr.inference.cells import Cells, paste
from screensr.inference.changes import ChangeTracker, Plan
from screensr.inference.engine import Engine, Planes
from screensr.inference.likeness import NOISE_LIMIT, Likeness
from screensr.inference.planes import Layout, copied, run_tile, same_planes
from screensr.inference.scrolling import apply_moves
from screensr.inference.selection import Selector
from screensr.inference.tiles import LARGEST_GPU_TILE, LARGEST_TILE, Tiler

_LARGEST_WHOLE_TILE = 40_000

type Pending = Callable[[], Frame]
"""Waits for a frame's result. These must be called in the order of their frames."""


class TiledCanvas:
    """For a local network. Computes what the tracker asks for, on a pool of threads.

    With a `budget`, tiles that do not fit in it are deferred to a later frame.
    """

    def __init__(
        self,
        engine: Engine,
        layout: Layout,
        threads: ThreadPoolExecutor,
        budget: Budget | None,
        is_for_text: bool,
    ) -> None:
        self._engine, self._layout, self._threads, self._budget = engine, layout, threads, budget
        self._tiler = Tiler.of(engine.card)
        likeness = Likeness(layout.side, NOISE_LIMIT if is_for_text else 0)
        self._tracker = ChangeTracker(layout.grid, likeness, Selector(engine, layout, is_for_text))
        self._input: Planes = ()
        self._painted: Planes = ()
        self._shown: Planes = ()
        self._deferred = np.zeros(layout.grid[::-1], bool)

    def submit(self, frame: Frame, subsample: bool) -> Pending:
        has_work = self._tracker.advance(frame)
        if not has_work and same_planes(frame.planes, self._input):
            return lambda: replace(frame.with_planes(self._shown), unchanged=True)
        small = copied(frame)  # The caller may reuse its buffers.
        self._input, plain = small.planes, self._layout.plain(small)
        plan = self._tracker.plan(plain)
        jobs = {}
        if tiles := self._tiles(plan.compute):
            source = self._layout.network_input(small, plain)
            jobs = {tile: self._threads.submit(self._compute, source, tile) for tile in tiles}
        return lambda: self._paint(small, plain, plan, jobs, subsample)

    def _tiles(self, cells: Cells) -> list[Box]:
        if self._engine.on_gpu and cells.any():  # The same shape every time replays as one graph.
            return self._tiler.cover(np.ones_like(cells), LARGEST_GPU_TILE)
        largest = self._budget.largest_tile() if self._budget else LARGEST_TILE
        tiles = self._tiler.cover(cells, largest)
        # A screen that keeps changing at its top must not starve the rest.
        return sorted(tiles, key=lambda tile: not self._deferred[tile.slices].any())

    def _compute(self, source: Frame, tile: Box) -> Planes | None:
        run = partial(run_tile, self._engine, [source], tile)
        if self._budget is None or self._engine.on_gpu:
            return run()
        return self._budget.spend(run, self._tiler.cost(tile))

    def _paint(
        self,
        small: Frame,
        plain: Frame,
        plan: Plan,
        jobs: dict[Box, Future[Planes | None]],
        subsample: bool,
    ) -> Frame:
        planes, self._deferred = copied(plain).planes, plan.compute.copy()
        for target, source in zip(planes, self._painted, strict=False):
            paste(target, source, plan.keep)
        apply_moves(plan.moves, planes, self._painted)
        for tile, job in jobs.items():
            # Only the cells asked for: the others in the tile keep their pixels and never flicker.
            for target, source in zip(planes, job.result() or (), strict=False):
                place = tile.scaled(len(target) // len(plan.keep))
                paste(target[place.slices], source, plan.compute[tile.slices])
                self._deferred[tile.slices] = False
        if self._budget:
            self._tracker.defer(self._deferred)
        result = self._layout.result(small, plain, planes, subsample)
        unchanged = same_planes(result.planes, self._shown)
        self._painted, self._shown = planes, result.planes
        return replace(result, unchanged=unchanged)


class WholeCanvas:
    """For a network that looks at the whole frame or at past ones: any change recomputes
    everything, until it has left the network's memory."""

    def __init__(self, engine: Engine, layout: Layout) -> None:
        self._engine, self._layout = engine, layout
        self._history: deque[Frame] = deque(maxlen=engine.card.frames)
        self._shown: Planes = ()

    def submit(self, frame: Frame, subsample: bool) -> Pending:
        history = self._history
        unchanged = bool(history) and all(same_planes(frame.planes, f.planes) for f in history)
        if not unchanged:
            history.extend([copied(frame)] * (1 if history else self._engine.card.frames))
            self._shown = self._compute(subsample).planes
        result = replace(frame.with_planes(self._shown), unchanged=unchanged)
        return lambda: result

    def _compute(self, subsample: bool) -> Frame:
        layout, engine = self._layout, self._engine
        plains = [layout.plain(frame) for frame in self._history]
        sources = [layout.network_input(*pair) for pair in zip(self._history, plains, strict=True)]
        planes = copied(plains[-1]).planes
        largest = LARGEST_GPU_TILE if engine.on_gpu else _LARGEST_WHOLE_TILE
        for tile in Tiler.of(engine.card).cover(np.ones(layout.grid[::-1], bool), largest):
            for target, source in zip(planes, run_tile(engine, sources, tile), strict=True):
                target[tile.scaled(len(target) // layout.grid.height).slices] = source
        return layout.result(self._history[-1], plains[-1], planes, subsample)
