"""Where sharp pictures come from: screenshots, videos, degraded pairs and the renderer."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np

from screensr.annotations.file import Region, load_annotations
from screensr.benchmark.naming import clip_key, level_of
from screensr.core.errors import ScreensrError
from screensr.core.files import find_media, is_image
from screensr.core.frame import Frame
from screensr.synth.apps import APPS
from screensr.synth.desktop import Desktop
from screensr.synth.fonts import font_book
from screensr.synth.languages import SCRIPTS
from screensr.synth.page import Line
from screensr.training.data.finder import Finder
from screensr.video.convert import from_rgb, to_rgb
from screensr.video.images import read_image
from screensr.video.indexed import IndexedVideo
from screensr.video.reader import VideoReader

_VALIDATION_EVERY = 50


@dataclass(frozen=True)
class Shot:
    """Consecutive sharp frames. The last is learnt from; the others let the encoder predict it."""

    frames: list[Frame]
    degraded: list[Frame] | None = None
    """The same frames as the data set itself degraded them."""
    lines: Sequence[Line] = ()
    """The text in the last frame. A line that was only found has a box and no text."""


@dataclass(frozen=True)
class Original:
    path: Path
    degraded: tuple[Path, ...] = ()
    regions: tuple[Region, ...] = ()
    """If there are any, only their frames are learnt from."""

    def shot(self, random: Random, count: int, inverted: bool, finder: Finder | None) -> Shot:
        number = random.choice(self.regions).frame if self.regions else 0
        lines = [_line(region) for region in self.regions if region.frame == number]
        finder = None if lines else finder
        if is_image(self.path):
            rgb = read_image(self.path).flattened()
            lines = finder(rgb) if finder else lines
            rgb = 255 - rgb if inverted else rgb
            step = (random.randint(-20, 20), random.choice([0, 0, random.randint(-8, 8)]))
            before = range(count - 1, 0, -1)
            scrolled = [np.roll(rgb, (step[0] * n, step[1] * n), (0, 1)) for n in before]
            return Shot([from_rgb(pixels) for pixels in [*scrolled, rgb]], None, lines)
        time = self._offset(number) if self.regions else self._random_offset(random)
        small = _frames_at(random.choice(self.degraded), time, count) if self.degraded else None
        frames = _frames_at(self.path, time, 1 if small else count)
        return Shot(frames, small, finder(to_rgb(frames[-1])) if finder else lines)

    def _offset(self, number: int) -> Fraction:
        with IndexedVideo(self.path) as footage, VideoReader(self.path) as reader:
            footage.check_number(number)
            return footage.index.time(number) - reader.start_time

    def _random_offset(self, random: Random) -> Fraction:
        with VideoReader(self.path, threads=1) as reader:
            length = (reader.end_time or reader.start_time) - reader.start_time
            return length * random.randrange(1000) / 1000 // (1 / reader.rate) / reader.rate


def _line(region: Region) -> Line:
    is_known = region.origin != "ocr" and "\n" not in region.text.strip()
    return Line(region.rectangle, region.text.strip() if is_known else "", "annotated")


def _frames_at(path: Path, offset: Fraction, count: int) -> list[Frame]:
    """The `count` frames that end with the one shown `offset` seconds into a video."""
    with VideoReader(path, threads=1) as reader:
        # Containers round times differently, so stay clear of the moment that a frame starts.
        time = reader.start_time + offset + 1 / (2 * reader.rate)
        recent: list[Frame] = []
        for frame in reader.frames(time - count / reader.rate):
            if recent and frame.time > time:
                break
            recent = [f for f in [*recent, frame][-count:] if f.size == frame.size]
        return recent


def rendered_shot(random: Random, count: int, other_scripts: float = 0) -> Shot:
    """`other_scripts` is the chance that it is in one of the other scripts that have fonts here."""
    script, apps = None, tuple(APPS)
    if random.random() < other_scripts:
        script = random.choice([s for s in SCRIPTS.values() if font_book(True, s.probe)["sans"]])
        apps = ("prose", "prose", "menus", "menus", "slide", "slide", "code", "table")
    desktop = Desktop(random.getrandbits(63), legible=False, apps=apps, script=script)
    steps = itertools.islice(desktop.play(busy=True), count)
    screens = [desktop.render() for _ in steps]
    return Shot([from_rgb(pixels) for pixels, _ in screens], None, screens[-1][1])


def find_originals(paths: Sequence[Path]) -> list[Original]:
    """The media under `paths` or in the annotation files among them, with each `_qpNN` video
    paired to the source that it came from."""
    for path in paths:
        if not path.exists():
            raise ScreensrError(f"{path}: no such file or folder")
    annotated = {
        clip.path(path.absolute().parent).resolve(): tuple(clip.regions)
        for path in paths
        if path.suffix.lower() == ".json"
        for clip in load_annotations(path).clips
    }
    media = find_media([path for path in paths if path.suffix.lower() != ".json"], recursive=True)
    files = [*annotated, *(file for file in media if file.resolve() not in annotated)]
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
    return [
        Original(file, tuple(degraded.get(clip_key(file), ())), annotated.get(file, ()))
        for file in sharp
    ]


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
