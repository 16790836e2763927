"""A sharp shot sent through one of a recipe's degradations."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from screensr.benchmark.degradation import CODECS
from screensr.core.frame import Box, Frame, Size
from screensr.synth.page import Line
from screensr.training.data.cameras import with_cameras
from screensr.training.data.sources import Shot
from screensr.training.recipe import Data, Mixture
from screensr.video.convert import crop, resize, with_full_chroma
from screensr.video.encoding import round_trip

_LARGEST_VIEW = Size(1920, 1200)
_LARGEST_CODED = Size(1280, 800)
"""Encoding is most of the work, and a larger picture gives no more patches."""
_USUAL_FACTORS = (1.5, 2, 2.25, 2.4, 3, 4)
_USUAL_SHARE = 0.6
_STRETCH_KERNELS = ("bilinear", "bilinear", "bilinear", "bicubic", "bicubic", "lanczos")
_STRETCH_CODECS = ("h264-veryfast",) * 6 + ("h264", "vp8")
_STRETCH_QPS = (16, 30)
_SMALLEST_ZOOM = 0.7


class Degraded(NamedTuple):
    frames: list[Frame]
    """As they are received."""
    sharp: Frame
    """The last of them as it should come out."""
    lines: Sequence[Line]
    """In the pixels of `sharp`, as are `cameras`."""
    cameras: Sequence[Box] = ()
    is_aligned: bool = True
    """Whether the screen fills the frame, so that its samples have a fixed place in the output."""


def degrade(shot: Shot, mix: Mixture, data: Data, random: Random, smallest: int) -> Degraded:
    """At a random phase to the codec. Both sides of the sharp picture are at least `smallest`."""
    factor = 1 if mix.crisp else _factor(mix, random)
    zoom = random.uniform(_SMALLEST_ZOOM, 1) if random.random() < mix.inset else 1
    growth = mix.scale if mix.crisp else zoom
    limit = _LARGEST_CODED if factor < 2 or mix.stretched else _LARGEST_VIEW
    columns, rows = (
        _span(length, largest, factor, math.ceil(smallest / growth), random)
        for length, largest in zip(
            shot.frames[0].size, limit.times(1 / max(1, growth)), strict=True
        )
    )
    frames = [_view(with_full_chroma(frame), columns, rows) for frame in shot.frames]
    lines = [ln._replace(box=ln.box.moved(-columns.start, -rows.start)) for ln in shot.lines]
    cameras: list[Box] = []
    if random.random() < data.cameras:
        frames, cameras = with_cameras(frames, data.photographs, random)
        lines = [line for line in lines if not any((line.box & box).area for box in cameras)]
    original = frames[0].size
    size = original.times(growth).even()
    received = _send(frames, mix, data, original.times(1 / factor).even(), size, random)
    sharp = resize(frames[-1], size, "bicubic" if growth == 1 else "lanczos")
    if growth != 1:
        lines = [_zoomed(line, original, size, keeps_text=not mix.crisp) for line in lines]
        cameras = [box.stretched(original, size) for box in cameras]
    return Degraded(received, sharp, lines, cameras, zoom == 1 and random.random() >= mix.inset)


def _factor(mix: Mixture, random: Random) -> float:
    if mix.shrink is None:
        return mix.scale
    least, most = sorted(mix.shrink)
    usual = [factor for factor in _USUAL_FACTORS if least <= factor <= most]
    is_usual = usual and random.random() < _USUAL_SHARE
    return random.choice(usual) if is_usual else random.uniform(least, most)


def _send(
    frames: list[Frame], mix: Mixture, data: Data, small: Size, shown: Size, random: Random
) -> list[Frame]:
    count, codec = len(frames), random.choice(mix.codecs)
    subsample = codec in ("vp8", "jpeg") or random.random() >= mix.full_chroma
    if subsample:
        frames = [resize(frame, frame.size, "bicubic") for frame in frames]
    kernel = random.choice(mix.kernels)
    frames = [resize(frame, small, kernel, subsample) for frame in frames]
    if count == 1 and codec != "jpeg" and random.random() < data.switched:
        # Encoders treat new content in a predicted frame far more roughly than in a key frame.
        shift = random.random(), random.random()
        planes = (
            np.roll(p, np.multiply(p.shape, shift).astype(int), (0, 1)) for p in frames[0].planes
        )
        frames.insert(0, frames[0].with_planes(planes))
    frames = _coded(frames, codec, mix.qp, random)
    if mix.stretched:
        # The recording itself may be smaller than the screen, as a 720p one of a 1080p screen is.
        recorded = shown.times(2 / 3).even()
        size = recorded if recorded.width > small.width and random.random() < 0.35 else shown
        stretch = random.choice(_STRETCH_KERNELS)
        frames = [resize(frame, size, stretch) for frame in frames]  # type: ignore[arg-type]
        frames = _coded(frames, random.choice(_STRETCH_CODECS), _STRETCH_QPS, random)
    return frames[-count:]


def _coded(frames: list[Frame], codec: str, qps: tuple[int, int], random: Random) -> list[Frame]:
    """On one thread, since shots are made side by side."""
    encoding = CODECS[codec](random.randint(*sorted(qps)))
    options = {**encoding.options, "threads": "1"}
    if "x265-params" in options:
        options["x265-params"] += ":pools=none:frame-threads=1"
    return list(round_trip(frames, replace(encoding, options=options)))


def _zoomed(line: Line, before: Size, after: Size, keeps_text: bool) -> Line:
    box = line.box.stretched(before, after)
    if not keeps_text:
        return Line(box, "", line.kind)
    zoom = after.width / before.width
    edges = tuple(round((line.box.left + edge) * zoom) - box.left for edge in line.edges)
    return line._replace(box=box, edges=edges)


def _span(length: int, limit: int, factor: float, smallest: int, random: Random) -> range:
    """A stretch of an axis that shrinks to an even length. It may overhang either end."""
    start = random.randint(0, max(0, length - limit)) - random.randrange(math.ceil(8 * factor))
    pairs = max(math.ceil(max(min(length - start, limit), smallest) / (2 * factor)), 32)
    pairs += -pairs % 4 if factor % 1 else 0  # So that the usual factors are exact.
    return range(start, start + 2 * round(factor * pairs))


def _view(frame: Frame, columns: range, rows: range) -> Frame:
    box = Box(columns.start, rows.start, columns.stop, rows.stop)
    inside = box & frame.box
    padding = (
        (inside.top - box.top, box.bottom - inside.bottom),
        (inside.left - box.left, box.right - inside.right),
    )
    return frame.with_planes(np.pad(plane, padding, "edge") for plane in crop(frame, inside).planes)
