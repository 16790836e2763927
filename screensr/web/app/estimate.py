"""How long restoring will take on this machine, before it starts."""

import itertools
import math
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from screensr.core.frame import Frame, Pixels, Size
from screensr.jobs.segments import SEGMENT_SECONDS
from screensr.video.convert import resize
from screensr.video.excerpt import Excerpt
from screensr.video.indexed import IndexedVideo
from screensr.video.motion import find_shift
from screensr.video.writer import write_video
from screensr.web.app.preview import Preview
from screensr.web.app.settings import Settings

_PLACES = 8
_FRAMES_A_PLACE = 6
_SAMPLING_SECONDS = 1.5
_CELL = 8
_NOISE = 6


def estimate_seconds(preview: Preview, settings: Settings) -> float:
    """The model works only on what changes, so its time for a whole frame is weighed by how much
    changes in a few short samples. The same samples are encoded, to time the rest."""
    whole_frame = preview.whole_frame_seconds(settings)
    if preview.is_still:
        return whole_frame
    video = IndexedVideo(preview.path, index=preview.index)
    with Excerpt(video, settings.crop, settings.start, settings.end) as excerpt:
        numbers, deadline = excerpt.numbers, time.monotonic() + _SAMPLING_SECONDS
        runs: list[list[Frame]] = []
        for place in range(_PLACES):
            start = len(numbers) * place // _PLACES
            runs.append(list(excerpt.read(numbers[start : start + _FRAMES_A_PLACE])))
            if time.monotonic() > deadline:
                break
        shares = [_new_share(a.y, b.y) for run in runs for a, b in itertools.pairwise(run)]
        sample = [frame for run in runs[:3] for frame in run]
        encoding = _encoding_seconds(sample, excerpt, preview.output_size(settings), settings)
        segments = math.ceil(excerpt.duration / SEGMENT_SECONDS)
    new_frames = min(len(numbers), segments + len(numbers) * float(np.mean(shares or [0])))
    return whole_frame * new_frames + encoding * len(numbers)


def _new_share(before: Pixels, after: Pixels) -> float:
    """Of the cells with detail, the share that neither stayed nor merely scrolled."""
    if before.shape != after.shape:
        return 1

    def cells(differences: np.ndarray) -> np.ndarray:
        return np.asarray(
            cv2.dilate(differences, np.ones((_CELL, _CELL)))[::_CELL, ::_CELL] > _NOISE
        )

    detailed = cells(cv2.morphologyEx(after, cv2.MORPH_GRADIENT, np.ones((3, 3))))
    new = cells(cv2.absdiff(before, after)) & detailed
    if shift := find_shift(before, after):
        new &= cells(cv2.absdiff(np.roll(before, [round(s) for s in shift], (1, 0)), after))
    return float(new.sum() / max(1, detailed.sum()))


def _encoding_seconds(
    frames: Sequence[Frame], excerpt: Excerpt, size: Size, settings: Settings
) -> float:
    """For one frame, with enlarging it plainly."""
    with tempfile.TemporaryDirectory(prefix="screensr-") as folder:
        path, started = Path(folder, "sample.mkv"), time.perf_counter()
        unique = {frame.time: frame for frame in frames}.values()
        large = (resize(frame, size.even()) for frame in unique)
        write_video(path, large, settings.options().encoding(path), excerpt.video.track)
        return (time.perf_counter() - started) / len(unique)
