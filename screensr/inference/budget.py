"""Holding each frame to a time limit."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FIRST_SECONDS_PER_CELL = 40e-6
_FIRST_FINISHING_SHARE = 0.25
_TILE_SHARE = 0.25
_SMALLEST_TILE = 44
"""In cells. Below this, nearly all the work would be margin."""


class Budget:
    """Learns how long the network takes, and how long what follows it does."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._per_cell = seconds, _FIRST_SECONDS_PER_CELL
        self._finishing = _FIRST_FINISHING_SHARE * seconds
        self._deadline = 0.0
        self._network_ended: float | None = None
        self._refused = self._starved = False

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Around all of one frame's work, conversions included."""
        self._deadline = time.perf_counter() + self._seconds - self._finishing
        self._starved = self._refused and self._network_ended is None
        self._refused, self._network_ended = False, None
        yield
        if self._network_ended is not None:
            taken = time.perf_counter() - self._network_ended
            # Quick to rise and slow to fall, since it is the slowest frames that count.
            self._finishing += (0.5 if taken > self._finishing else 0.1) * (taken - self._finishing)

    def largest_tile(self) -> float:
        """In cells: small enough that several fit in a frame."""
        return max(_SMALLEST_TILE, _TILE_SHARE * self._seconds / self._per_cell)

    def spend[Result](self, work: Callable[[], Result], cells: float) -> Result | None:
        """Do the work for that many cells if it will end in time. After a frame with time for
        none, one piece runs regardless, so that even too slow a machine catches up."""
        started = time.perf_counter()
        if started + cells * self._per_cell > self._deadline and not self._starved:
            self._refused = True
            return None
        self._starved = False
        result = work()
        self._network_ended = time.perf_counter()
        self._per_cell += 0.2 * ((self._network_ended - started) / cells - self._per_cell)
        return result
