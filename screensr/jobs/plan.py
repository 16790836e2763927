"""What a job will write: its span, its size and its segments."""

import itertools
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import ScreensrError
from screensr.core.frame import Frame, Size
from screensr.jobs.options import Options
from screensr.video.clock import TICK
from screensr.video.encoding import Encoding
from screensr.video.index import FrameIndex, build_index
from screensr.video.passthrough import Span
from screensr.video.reader import VideoReader
from screensr.video.writer import Track

SEGMENT_SECONDS = 15
_FINEST_CLOCK = 1_000_000
"""MP4 stores how long a frame stays in 31 bits, and a still screen stays for minutes."""


class Segment(NamedTuple):
    """Frames by number, `stop` excluded."""

    first: int
    stop: int

    @property
    def frames(self) -> int:
        return self.stop - self.first

    def path(self, folder: Path) -> Path:
        return folder / f"{self.first:09}.mp4"


@dataclass(frozen=True)
class Plan:
    """All that a worker needs to know about a job."""

    source: Path
    options: Options
    encoding: Encoding
    index: FrameIndex
    span: Span
    track: Track
    like: Frame
    size: Size
    segments: tuple[Segment, ...]

    def start(self, number: int) -> Fraction:
        """A frame's time in the output."""
        return max(self.index.time(number) - self.span.origin, Fraction(0))


def make_plan(source: Path, target: Path, options: Options) -> Plan:
    encoding = options.encoding(target)
    with VideoReader(source) as reader:
        like = options.view(source, next(reader.frames()))
    size = options.output_size(source, like.size)
    index = build_index(source)
    clock = min(index.time_base.denominator, _FINEST_CLOCK)

    def moment(seconds: float) -> Fraction:
        return Fraction(
            round((max(reader.start_time, Fraction(0)) + Fraction(seconds)) * clock), clock
        )

    span = Span(
        moment(options.start) if options.start else reader.origin(index.time(0)),
        moment(options.end) if options.end else None,
        index.time(-1) + like.duration,
    )
    ending = max(index.time(-1) + like.duration, reader.end_time or 0)
    if options.start and span.origin >= ending:
        length = float(ending - reader.start_time)
        raise ScreensrError(f"{source}: it ends at {length:.2f} s, before the start that was given")
    # The frame that is on show at the start may have begun long before it.
    first = max(0, index.count_before(span.origin + TICK) - 1)
    stop = len(index) if span.end is None else max(first + 1, index.count_before(span.end))
    cuts = [first]
    while cuts[-1] < stop:
        cuts.append(min(stop, index.count_before(index.time(cuts[-1]) + SEGMENT_SECONDS)))
    track = Track(
        Fraction(1, clock), index.rate, reader.pixel_aspect, options.sphere(reader.sphere)
    )
    segments = tuple(Segment(*pair) for pair in itertools.pairwise(cuts))
    return Plan(source.absolute(), options, encoding, index, span, track, like, size, segments)
