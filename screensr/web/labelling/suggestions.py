"""Choosing frames to annotate: still, rich in text, and unlike those already taken."""

from collections.abc import Sequence

import cv2
import numpy as np

from screensr.core.errors import ScreensrError
from screensr.core.frame import Frame
from screensr.video.indexed import IndexedVideo

_CANDIDATES = 40
_THUMBNAIL = (160, 90)
_CONTRAST = 40
_CHANGE = 8
_NOVEL_SHARE = 0.03


def _thumbnail(frame: Frame) -> np.ndarray:
    return np.asarray(cv2.resize(frame.y, _THUMBNAIL, interpolation=cv2.INTER_AREA), np.int16)


def _changed_share(first: np.ndarray, second: np.ndarray) -> float:
    return float((np.abs(first - second) > _CHANGE).mean())


class FrameSample:
    """One look at evenly spread frames of a clip."""

    def __init__(self, video: IndexedVideo) -> None:
        self._thumbnails: dict[int, np.ndarray] = {}
        self._merits: dict[int, float] = {}
        spacing = len(video) / _CANDIDATES
        jitter = np.random.default_rng(0).random(_CANDIDATES)  # Even steps can miss a rhythm.
        places = ((np.arange(_CANDIDATES) + jitter) * spacing).astype(int).tolist()
        # In a long clip, the frames just after key frames are the ones that are cheap to reach.
        numbers = {
            key + 1 if 1 < place - key < spacing else place
            for place in places
            for key in [video.index.key_before(place)]
        }
        for number in sorted(numbers):
            try:
                before, frame = video.frame(max(number - 1, 0)), video.frame(number)
            except ScreensrError:
                continue
            if frame.size == video.size:
                self._thumbnails[number] = _thumbnail(frame)
                motion = _changed_share(self._thumbnails[number], _thumbnail(before))
                strokes = np.abs(cv2.Sobel(frame.y, cv2.CV_16S, 1, 0, ksize=1)) > _CONTRAST
                self._merits[number] = float(strokes.mean()) / (1 + 500 * motion)

    def suggest(
        self, video: IndexedVideo, taken: Sequence[int], count: int, only_novel: bool
    ) -> list[int]:
        """The best first. Without `only_novel`, a clip that never changes gets its count too."""
        taken = sorted(number for number in taken if number < len(video))
        for number in taken:
            if number not in self._thumbnails:
                self._thumbnails[number] = _thumbnail(video.frame(number))
        chosen: list[int] = []

        def novelty(number: int) -> float:
            others = (self._thumbnails[other] for other in [*taken, *chosen])
            return min((_changed_share(self._thumbnails[number], o) for o in others), default=1)

        while len(chosen) < count:
            worth = {
                number: merit * (novelty(number) + 1e-3) ** 0.5
                for number, merit in self._merits.items()
                if merit
                and number not in [*taken, *chosen]
                and not (only_novel and novelty(number) < _NOVEL_SHARE)
            }
            if not worth:
                break
            chosen.append(max(worth, key=worth.__getitem__))
        return chosen
