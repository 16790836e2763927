"""Checking that an output shows the same frames as its source, which a metric takes on trust."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from screensr.benchmark.study import Case
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame
from screensr.video.convert import crop
from screensr.video.indexed import IndexedVideo

_THUMBNAIL = (96, 54)
_ROWS_SAMPLED = 270
_FRAMES_COMPARED = 3000
_WINDOW = 30
_SHIFTS = (-3, -2, -1, 1, 2, 3)
_LEAST_ERROR = 1.0


class ShiftCheck:
    """Refuses an output that is a few frames early or late. Give it every pair of frames.

    It compares how the pictures change, which a method's own constant errors do not affect.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._checked = path, 0
        self._thumbnails: list[list[np.ndarray]] = []

    def add(self, reference: Frame, distorted: Frame) -> None:
        if len(self._thumbnails) < _FRAMES_COMPARED:
            step = max(1, len(reference.y) // _ROWS_SAMPLED)
            planes = reference.y[::step], distorted.y[::step]
            self._thumbnails.append(
                [cv2.resize(y, _THUMBNAIL, interpolation=cv2.INTER_AREA) for y in planes]
            )
        if len(self._thumbnails) > self._checked + _WINDOW + max(_SHIFTS):
            self._check_window()

    def finish(self) -> None:
        while self._checked < len(self._thumbnails) - 1:
            self._check_window()

    def _check_window(self) -> None:
        first = max(0, self._checked + min(_SHIFTS))
        changes = np.diff(np.array(self._thumbnails[first:], np.int16), axis=0)
        ours, theirs, start = changes[:, 0], changes[:, 1], self._checked - first
        for shift in _SHIFTS:
            frames = np.arange(max(start, -shift), min(start + _WINDOW, len(ours) - max(shift, 0)))
            shifted, plain = (
                np.square(theirs[frames] - ours[frames + by], dtype=np.float32).mean((1, 2)).sum()
                for by in (shift, 0)
            )
            if plain > _LEAST_ERROR and shifted < plain / 4:
                raise ScreensrError(
                    f"{self._path}: does not line up with its source; after frame {self._checked} "
                    f"it is {abs(shift)} frame(s) {'early' if shift > 0 else 'late'}"
                )
        self._checked += _WINDOW


def _files(case: Case) -> list[Path]:
    return [o.path for o in case.outputs if o.path is not None and o.path != case.source]


def check_lengths(cases: Sequence[Case]) -> None:
    for case in filter(_files, cases):
        with IndexedVideo(case.source) as source:
            count = len(source)
        for path in _files(case):
            with IndexedVideo(path) as video:
                if len(video) != count:
                    raise ScreensrError(
                        f"{path}: has {len(video)} frames, but its source has {count}"
                    )


def check_alignment(cases: Sequence[Case]) -> None:
    """Both checks, in a pass of their own."""
    check_lengths(cases)
    for case in cases:
        view = Box.at(0, 0, case.size)
        for path in _files(case):
            check = ShiftCheck(path)
            with IndexedVideo(case.source) as source, IndexedVideo(path) as video:
                for pair in zip(
                    *(v.frames(_FRAMES_COMPARED) for v in (source, video)), strict=True
                ):
                    check.add(*(crop(frame, view & frame.box) for frame in pair))
            check.finish()
