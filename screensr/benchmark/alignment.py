"""Checking that two videos show the same frames, before any metric compares them."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from screensr.benchmark.study import Case
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box
from screensr.video.indexed import IndexedVideo

_THUMBNAIL = (96, 54)
_FRAMES_COMPARED = 3000
_WINDOW = 30
_SHIFTS = (-3, -2, -1, 1, 2, 3)
_LEAST_ERROR = 1.0


def check_alignment(cases: Sequence[Case]) -> None:
    for case in cases:
        paths = [o.path for o in case.outputs if o.path is not None and o.path != case.source]
        if not paths:
            continue
        count, reference = _thumbnails(case.source, case)
        for path in paths:
            length, thumbnails = _thumbnails(path, case)
            if length != count:
                raise ScreensrError(f"{path}: has {length} frames, but its source has {count}")
            if found := _find_shift(reference, thumbnails):
                start, shift = found
                raise ScreensrError(
                    f"{path}: does not line up with its source; after frame {start} it is "
                    f"{abs(shift)} frame(s) {'early' if shift > 0 else 'late'}"
                )


def _thumbnails(path: Path, case: Case) -> tuple[int, np.ndarray]:
    view = Box.at(0, 0, case.size).slices
    with IndexedVideo(path) as video:
        frames = video.frames(_FRAMES_COMPARED)
        small = [cv2.resize(f.y[view], _THUMBNAIL, interpolation=cv2.INTER_AREA) for f in frames]
        return len(video), np.array(small)


def _find_shift(reference: np.ndarray, other: np.ndarray) -> tuple[int, int] | None:
    """Compares how the pictures change, which a method's own constant errors do not affect."""
    ours, theirs = (np.diff(video.astype(np.int16), axis=0) for video in (reference, other))
    for start in range(0, len(ours), _WINDOW):
        for shift in _SHIFTS:
            frames = np.arange(
                max(start, -shift), min(start + _WINDOW, len(ours), len(ours) - shift)
            )
            shifted, plain = (
                np.square(theirs[frames] - ours[frames + by], dtype=np.float32).mean((1, 2)).sum()
                for by in (shift, 0)
            )
            if plain > _LEAST_ERROR and shifted < plain / 4:
                return start, shift
    return None
