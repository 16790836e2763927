"""What a full-reference metric provides."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from screensr.core.choices import Device
from screensr.core.frame import Frame


class Scorer(Protocol):
    """Scores one clip: give it every pair of frames in order, then ask for the result."""

    def add(self, reference: Frame, distorted: Frame) -> None: ...

    def result(self) -> float: ...

    def close(self) -> None:
        """Free what it holds, also if there was no result."""


class Scoring(NamedTuple):
    every: int = 1
    """Score every n-th frame."""
    device: Device = "cpu"
    threads: int = 1


class Metric(NamedTuple):
    label: str
    meaning: str
    """For the report's readers."""
    start: Callable[[Scoring], Scorer]
    decimals: int
    higher_is_better: bool = True
    every: int = 1
    """The default for `Scoring.every`."""
    uses_neighbours: bool = False
    """Whether a frame's score depends on the frames before and after it."""


def _equal(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and not cv2.norm(first, second, cv2.NORM_INF)


class Repeats:
    """Counts how many times running the same pair of frames has come before."""

    def __init__(self) -> None:
        self._last: list[np.ndarray] = []
        self._count = 0

    def count(self, reference: Frame, distorted: Frame) -> int:
        planes = [*distorted.planes, *reference.planes]
        same = self._last and all(map(_equal, planes, self._last, strict=True))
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

    def close(self) -> None:
        pass
