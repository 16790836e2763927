"""Where sharp pictures come from: screenshots, videos, degraded pairs and the renderer."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np

from screensr.data.naming import clip_key, level_of
from screensr.data.synth.desktop import Desktop
from screensr.errors import ScreensrError
from screensr.files import find_media, is_image
from screensr.frame import Frame
from screensr.video.convert import from_rgb
from screensr.video.images import read_image
from screensr.video.reader import VideoReader

_VALIDATION_EVERY = 50


@dataclass(frozen=True)
class Shot:
    """Consecutive sharp frames. The last is learnt from; the others let the encoder predict it."""

    frames: list[Frame]
    degraded: list[Frame] | None = None
    """The same frames as the data set itself degraded them."""


@dataclass(frozen=True)
class Original:
    path: Path
    degraded: tuple[Path, ...] = ()

    def shot(self, random: Random, count: int, inverted: bool) -> Shot:
        if is_image(self.path):
            rgb = read_image(self.path).on_white()
            rgb = 255 - rgb if inverted else rgb
            step = (random.randint(-20, 20), random.choice([0, 0, random.randint(-8, 8)]))
            before = range(count - 1, 0, -1)
            scrolled = [np.roll(rgb, (step[0] * n, step[1] * n), (0, 1)) for n in before]
            return Shot([from_rgb(pixels) for pixels in [*scrolled, rgb]])
        with VideoReader(self.path, threads=1) as reader:
            length = (reader.end_time or reader.start_time) - reader.start_time
            time = length * Fraction(random.randrange(1000), 1000)
        if self.degraded:
            small = _frames_at(random.choice(self.degraded), time, count)
            return Shot(_frames_at(self.path, time, 1), small)
        return Shot(_frames_at(self.path, time, count))


def _frames_at(path: Path, offset: Fraction, count: int) -> list[Frame]:
    """The `count` frames that end with the one shown `offset` seconds into a video."""
    with VideoReader(path, threads=1) as reader:
        # Containers round times differently, so stay clear of the moment that a frame starts.
        time = reader.start_time + (int(offset * reader.rate) + Fraction(1, 2)) / reader.rate
        recent: list[Frame] = []
        for frame in reader.frames(time - count / reader.rate):
            if recent and frame.time > time:
                break
            recent = [f for f in [*recent, frame][-count:] if f.size == frame.size]
        return recent


def rendered_shot(random: Random, count: int) -> Shot:
    desktop = Desktop(random.getrandbits(63), legible=False)
    steps = itertools.islice(desktop.play(busy=True), count)
    return Shot([from_rgb(desktop.render()[0]) for _ in steps])


def find_originals(paths: Sequence[Path]) -> list[Original]:
    """The media under `paths`, with each `_qpNN` video paired to the source that it came from."""
    for path in paths:
        if not path.exists():
            raise ScreensrError(f"{path}: no such file or folder")
    files = find_media(paths, recursive=True)
    degraded: dict[str, list[Path]] = {}
    for file in files:
        if level_of(file) is not None:
            degraded.setdefault(clip_key(file), []).append(file)
    sharp = [file for file in files if level_of(file) is None]
    if files and not sharp:
        raise ScreensrError(f"{paths[0]}: holds only degraded (_qpNN) clips, and no originals")
    namesakes = Counter(clip_key(file) for file in sharp if not is_image(file))
    for key in degraded:
        if namesakes[key] > 1:
            raise ScreensrError(f"{degraded[key][0]}: more than one original has this clip's name")
    return [Original(file, tuple(degraded.get(clip_key(file), ()))) for file in sharp]


def split_originals(
    data: Sequence[Path], validation: Sequence[Path]
) -> tuple[list[Original], list[Original]]:
    """Those to train on and those held out: as given, or `val_gt/`, or else one file in fifty."""
    originals = find_originals(data)
    held = find_originals(validation) or [o for o in originals if o.path.parent.name == "val_gt"]
    if not validation and len(held) in (0, len(originals)):
        held = originals[_VALIDATION_EVERY // 10 :: _VALIDATION_EVERY]
    held_paths = {original.path.resolve() for original in held}
    return [o for o in originals if o.path.resolve() not in held_paths], held
