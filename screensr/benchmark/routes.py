"""The ways in which a screen reaches people every day: shrunk, coded, stretched and coded again."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

from screensr.benchmark.degradation import h264, jpeg, vp8
from screensr.core.frame import Box, Frame, Size
from screensr.synth.apps import picture
from screensr.synth.words import Words
from screensr.video.convert import Kernel, blank, crop, from_rgb, pad, resize
from screensr.video.encoding import Encoding, round_trip
from screensr.video.indexed import IndexedVideo
from screensr.video.writer import video_file

_MEETING_SHARE = 5 / 6
_CAMERAS = 3
_CAMERA_NOISE = 3


@dataclass(frozen=True)
class Hop:
    """One scaling and encoding."""

    zoom: float
    """The picture's size, as a share of the original screen's."""
    kernel: Kernel
    encoding: Encoding

    def size(self, original: Size) -> Size:
        return original.times(self.zoom).even()


@dataclass(frozen=True)
class Route:
    """For example, `ROUTES["720p"].apply(frames)` gives 1080p frames as a 720p lecture has them."""

    hops: tuple[Hop, ...]
    meeting: bool = False
    """The last picture shows the screen in a part of the frame, beside moving cameras."""

    @property
    def encoding(self) -> Encoding:
        return self.hops[-1].encoding

    def received_size(self, original: Size) -> Size:
        return self.hops[-1].size(original.even())

    def screen(self, size: Size) -> Box:
        """Where the screen lies in a received picture, or an enlargement of it, of this size."""
        if not self.meeting:
            return Box.at(0, 0, size)
        left, top = size.width // 192 * 2, size.height // 24 * 2
        return Box.at(left, top, size.times(_MEETING_SHARE).even())

    def prepare(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """What goes into the last encoder."""
        frames = (pad(frame, frame.size.even()) for frame in frames)
        first = next(frames)
        frames = itertools.chain([first], frames)
        for hop in self.hops[:-1]:
            frames = _coded(_scaled(frames, hop.size(first.size), hop.kernel), hop.encoding)
        size, kernel = self.received_size(first.size), self.hops[-1].kernel
        frames = _scaled(frames, self.screen(size).size, kernel)
        return _beside_cameras(frames, size, self.screen(size)) if self.meeting else frames

    def apply(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """What comes out of the last decoder."""
        return _coded(self.prepare(frames), self.encoding)

    def write(
        self,
        source: IndexedVideo,
        target: Path,
        stop: int | None = None,
        on_frame: Callable[[], None] = lambda: None,
    ) -> None:
        """What arrives of the source's frames, up to number `stop`, as a file."""
        with video_file(target, self.encoding, source.track) as write:
            for frame in self.prepare(source.frames(stop)):
                write(frame)
                on_frame()


def _scaled(frames: Iterable[Frame], size: Size, kernel: Kernel) -> Iterator[Frame]:
    return (resize(frame, size, kernel) for frame in frames)


def _coded(frames: Iterable[Frame], encoding: Encoding) -> Iterator[Frame]:
    """With their times, which a round trip drops."""
    times = []

    def noted(frame: Frame) -> Frame:
        times.append((frame.time, frame.duration))
        return frame

    for number, frame in enumerate(round_trip(map(noted, frames), encoding)):
        yield replace(frame, time=times[number][0], duration=times[number][1])


def _beside_cameras(frames: Iterable[Frame], size: Size, screen: Box) -> Iterator[Frame]:
    tile, noise = size.times(2 / 15).even(), np.random.default_rng(0)
    sway = tile.times(1 / 8)
    scene = from_rgb(np.asarray(picture(tile.times(1.5).even(), Words(Random(0)))))
    for frame in frames:
        layout = frame.with_planes(blank(size, frame.color).planes)
        _paste(frame, layout, screen)
        for n in range(_CAMERAS):
            left, top = (
                round(s * (1 + math.sin(float(frame.time) * (n + s % 3 + 1)))) for s in sway
            )
            y, u, v = resize(crop(scene, Box.at(left, top, tile)), tile).planes
            y = (y + noise.normal(0, _CAMERA_NOISE, y.shape)).clip(16, 235).astype(np.uint8)
            place = Box.at(size.width - tile.width - 2, screen.top + n * (tile.height + 8), tile)
            _paste(frame.with_planes((y, u, v)), layout, place)
        yield layout


def _paste(frame: Frame, target: Frame, box: Box) -> None:
    for plane, pixels in zip(crop(target, box).planes, frame.planes, strict=True):
        plane[:] = pixels[: plane.shape[0], : plane.shape[1]]


def _call(qp: int) -> Encoding:
    return h264(qp, "veryfast")


_POOR_SHARE = Hop(1 / 3, "bicubic", _call(22))

ROUTES = {
    "360p-in-1080p": Route((_POOR_SHARE, Hop(1, "bilinear", _call(22)))),
    "360p-in-720p": Route((_POOR_SHARE, Hop(2 / 3, "bicubic", _call(22)))),
    "540p-in-1080p": Route((Hop(1 / 2, "area", vp8(31)), Hop(1, "bilinear", _call(24)))),
    "meeting": Route((_POOR_SHARE, Hop(1, "bilinear", _call(22))), meeting=True),
    "720p": Route((Hop(2 / 3, "bilinear", _call(36)),)),
    "480p": Route((Hop(4 / 9, "bicubic", _call(28)),)),
    "jpeg-450p": Route((Hop(5 / 12, "bicubic", jpeg(28)),)),
    "starved-1080p": Route((Hop(1, "bicubic", _call(44)),)),
    "sharp-1080p": Route((Hop(1, "bicubic", _call(20)),)),
}
"""Named for a 1080p screen. One of another size is scaled by the same factors."""
