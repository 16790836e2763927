"""Where sharp pictures come from: screenshots, videos, degraded pairs and the renderer."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np

from screensr.data.naming import clip_key, qp_of
from screensr.data.synth.desktop import Desktop
from screensr.errors import ScreensrError
from screensr.files import find_media, is_image
from screensr.frame import Frame
from screensr.video.convert import from_rgb
from screensr.video.images import read_image
from screensr.video.reader import VideoReader

_CLIP_FRAMES = 3
_VALIDATION_EVERY = 50


@dataclass(frozen=True)
class Shot:
    """Consecutive sharp frames. The last is learnt from; the others let the encoder predict it."""

    frames: list[Frame]
    degraded: Frame | None = None
    """The last frame as the data set itself degraded it."""


@dataclass(frozen=True)
class Original:
    path: Path
    degraded: tuple[Path, ...] = ()

    def shot(self, random: Random, moving: bool, inverted: bool) -> Shot:
        if is_image(self.path):
            rgb = read_image(self.path).on_white()
            rgb = 255 - rgb if inverted else rgb
            step = (random.randint(-20, 20), random.choice([0, 0, random.randint(-8, 8)]))
            before = range(_CLIP_FRAMES - 1, 0, -1) if moving else ()
            scrolled = [np.roll(rgb, (step[0] * n, step[1] * n), (0, 1)) for n in before]
            return Shot([from_rgb(pixels) for pixels in [*scrolled, rgb]])
        with VideoReader(self.path, threads=1) as reader:
            length = (reader.end_time or reader.start_time) - reader.start_time
            time = length * Fraction(random.randrange(1000), 1000)
        if self.degraded:
            [sharp] = _frames_at(self.path, time, 1)
            [small] = _frames_at(random.choice(self.degraded), time, 1)
            return Shot([sharp], small)
        return Shot(_frames_at(self.path, time, _CLIP_FRAMES if moving else 1))


def _frames_at(path: Path, offset: Fraction, count: int) -> list[Frame]:
    """The `count` frames that end with the one shown `offset` seconds into a video."""
    with VideoReader(path, threads=1) as reader:
        # Containers round times differently, so stay clear of the moment that a frame starts.
        time = reader.start_time + (int(offset * reader.rate) + Fraction(1, 2)) / reader.rate
        recent: list[Frame] = []
        for frame in reader.frames(time):
            if recent and frame.time > time:
                break
            recent = [f for f in [*recent, frame][-count:] if f.size == frame.size]
        return recent


def rendered_shot(random: Random, moving: bool) -> Shot:
    desktop = Desktop(random.getrandbits(63), legible=False)
    steps = itertools.islice(desktop.play(busy=True), _CLIP_FRAMES if moving else 1)
    return Shot([from_rgb(desktop.render()[0]) for _ in steps])


def find_originals(paths: Sequence[Path]) -> list[Original]:
    """The media under `paths`, with each `_qpNN` video paired to the source that it came from."""
    for path in paths:
        if not path.exists():
            raise ScreensrError(f"{path}: no such file or folder")
    files = find_media(paths, recursive=True)
    degraded: dict[str, list[Path]] = {}
    for file in files:
        if qp_of(file) is not None:
            degraded.setdefault(clip_key(file), []).append(file)
    sharp = [file for file in files if qp_of(file) is None]
    if files and not sharp:
        raise ScreensrError(f"{paths[0]}: holds only degraded (_qpNN) clips, and no originals")
    namesakes: dict[str, int] = {}
    for file in sharp:
        namesakes[clip_key(file)] = namesakes.get(clip_key(file), 0) + (not is_image(file))
    for key in degraded:
        if namesakes.get(key, 0) > 1:
            raise ScreensrError(f"{degraded[key][0]}: more than one original has this clip's name")
    return [Original(file, tuple(degraded.get(clip_key(file), ()))) for file in sharp]


def split_validation(originals: list[Original]) -> tuple[list[Original], list[Original]]:
    """Hold out the challenge's `val_gt` folder, or else one file in fifty."""
    held = {o for o in originals if o.path.parent.name == "val_gt"}
    if not held or len(held) == len(originals):
        held = set(originals[_VALIDATION_EVERY // 10 :: _VALIDATION_EVERY])
    return [o for o in originals if o not in held], [o for o in originals if o in held]
