"""How long restoring will take on this machine, before it starts."""

import tempfile
import time
from pathlib import Path

from screensr.core.frame import Frame
from screensr.inference.upscaler import Upscaler
from screensr.video.convert import pad
from screensr.video.excerpt import Excerpt
from screensr.video.indexed import IndexedVideo
from screensr.video.writer import write_video
from screensr.web.app.preview import Preview
from screensr.web.app.settings import Settings

_PLACES = (0.5, 0.2, 0.8, 0.35, 0.65, 0.05, 0.95)
"""Shares of the recording's length. Any first few of them are spread out."""
_FRAMES_A_PLACE = 8
_FRAMES_ENCODED = 24
_SAMPLING_SECONDS = 3


def estimate_seconds(preview: Preview, settings: Settings) -> float:
    """Restores a few short runs of frames, since the time depends on how much in them changes.

    A run's first frame stands for a new slide and counts once. The others stand for all frames.
    """
    size = preview.output_size(settings)
    upscaler = Upscaler(settings.model, size=size)
    video = IndexedVideo(preview.path, index=preview.index)
    jumps: list[float] = []
    steps: list[float] = []
    restored: list[Frame] = []

    def is_out_of_time() -> bool:
        return sum(jumps[1:]) + sum(steps) > _SAMPLING_SECONDS

    with Excerpt(video, settings.crop, settings.start, settings.end) as excerpt:
        numbers = excerpt.numbers
        for start in dict.fromkeys(int(share * len(numbers)) for share in _PLACES):
            for place, frame in enumerate(excerpt.read(numbers[start : start + _FRAMES_A_PLACE])):
                started = time.perf_counter()
                restored = [*restored, upscaler.push(frame)][:_FRAMES_ENCODED]
                (steps if place else jumps).append(time.perf_counter() - started)
                if place > 1 and is_out_of_time():
                    break
            if is_out_of_time():
                break
    if not steps:
        return sum(jumps)
    with tempfile.TemporaryDirectory(prefix="screensr-") as folder:
        path, started = Path(folder, "sample.mkv"), time.perf_counter()
        frames = {frame.time: pad(frame, size.even()) for frame in restored}
        ordered = [frames[moment] for moment in sorted(frames)]
        write_video(path, ordered, settings.options().encoding(path), video.track)
        encoding = (time.perf_counter() - started) / len(frames)
    return sum(jumps) + (sum(steps) / len(steps) + encoding) * len(numbers)
