"""What a full-reference metric provides."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from screensr.core.choices import Device
from screensr.core.frame import Frame


class Scorer(Protocol):
    """Scores one clip: give it every pair of frames in order, then ask for the result."""

    def add(self, reference: Frame, distorted: Frame) -> None: ...

    def result(self) -> float: ...


class Metric(NamedTuple):
    label: str
    start: Callable[[int, Device], Scorer]
    """Takes n, to score every n-th frame, and the device."""
    decimals: int
    higher_is_better: bool = True
    every: int = 1
    """The default for n."""


class Repeats:
    """Counts how many times running the same pair of frames has come before."""

    def __init__(self) -> None:
        self._last: list[np.ndarray] = []
        self._count = 0

    def count(self, reference: Frame, distorted: Frame) -> int:
        planes = [*reference.planes, *distorted.planes]
        same = self._last and all(map(np.array_equal, planes, self._last, strict=True))
        self._last, self._count = planes, self._count + 1 if same else 0
        return self._count


class FrameMean:
    """The mean of a function of every `every`-th pair of frames. A still screen is scored once."""

    def __init__(self, score: Callable[[Frame, Frame], float], every: int) -> None:
        self._score, self._every, self._seen = score, every, 0
        self._repeats = Repeats()
        self._scores: list[float] = []

    def add(self, reference: Frame, distorted: Frame) -> None:
        if self._seen % self._every == 0:
            same = self._repeats.count(reference, distorted)
            self._scores.append(self._scores[-1] if same else self._score(reference, distorted))
        self._seen += 1

    def result(self) -> float:
        return fmean(self._scores)
