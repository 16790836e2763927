"""Enlarging a video in segments: the one mechanism behind resuming, many cores and clusters."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from screensr.data.corrections import Log, log_path
from screensr.errors import ScreensrError, blame
from screensr.frame import Frame, Size
from screensr.pipeline.frames import ahead, enlarge
from screensr.pipeline.options import Options
from screensr.video.clock import TICK
from screensr.video.companions import Span
from screensr.video.encoding import Encoding
from screensr.video.index import FrameIndex, build_index
from screensr.video.reader import VideoReader
from screensr.video.writer import Track, video_file

SEGMENT_SECONDS = 15
_FINEST_CLOCK = 1_000_000
"""MP4 stores how long a frame stays in 31 bits, and a still screen stays for minutes."""
_PIXELS_QUEUED = 12 * 1920 * 1080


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


class Task(NamedTuple):
    plan: Plan
    segments: Sequence[Segment]
    """Consecutive."""
    folder: Path


def divide(plan: Plan, folder: Path, shares: int) -> list[Task]:
    """The missing segments as about `shares` tasks. A longer task decodes and loads less."""
    missing = [segment for segment in plan.segments if not segment.path(folder).exists()]
    longest = math.ceil(len(missing) / shares)
    runs: list[list[Segment]] = []
    for segment in missing:
        if runs and runs[-1][-1].stop == segment.first and len(runs[-1]) < longest:
            runs[-1].append(segment)
        else:
            runs.append([segment])
    return [Task(plan, run, folder.absolute()) for run in runs]


def run_task(task: Task, threads: int, on_frame: Callable[[], None] = lambda: None) -> bool:
    """Write the segments that are not there yet. Returns whether damage was met in the source."""
    plan, folder = task.plan, task.folder
    segments = list(itertools.dropwhile(lambda s: s.path(folder).exists(), task.segments))
    if not segments:
        return False

    def segment_of(frame: Frame) -> Segment:
        number = plan.index.number(frame.time)
        return segments[bisect.bisect(segments, number, key=lambda segment: segment.stop)]

    depth = max(2, _PIXELS_QUEUED // (plan.size.width * plan.size.height))
    with VideoReader(plan.source, threads=1 if threads < 4 else 2) as reader:
        decoded = plan.index.read(reader, segments[0].first, segments[-1].stop)
        small = (plan.options.view(plan.source, frame) for frame in decoded)
        with closing(
            ahead(
                enlarge(small, plan.like, plan.size, plan.options, plan.track.sphere, threads),
                depth,
            )
        ) as large:
            for segment, frames in itertools.groupby(large, segment_of):
                timed = _retimed(plan, segment, frames, on_frame)
                path, log = segment.path(folder), Log()
                with video_file(path, plan.encoding, plan.track, threads) as write:
                    for frame in log.watch(timed, plan.start(segment.first)):
                        write(frame)
                    if plan.options.correction:  # Before its segment counts as done.
                        log.save(log_path(path))
    for segment in segments:  # One whose frames were all too damaged to decode is left empty.
        with blame(folder):
            segment.path(folder).touch()
    return reader.damaged


def _retimed(
    plan: Plan, segment: Segment, frames: Iterator[Frame], on_frame: Callable[[], None]
) -> Iterator[Frame]:
    """With times from the segment's start, each lasting until the next frame or the span's end."""
    index, zero = plan.index, plan.start(segment.first)
    for frame in frames:
        number = index.number(frame.time)
        lasts = index.time(number + 1) - frame.time if number + 1 < len(index) else frame.duration
        _, duration = plan.span.clip(frame.time, lasts) or (0, frame.duration)
        yield replace(frame, time=plan.start(number) - zero, duration=duration)
        on_frame()
