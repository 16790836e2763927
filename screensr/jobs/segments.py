"""Enlarging a video in segments: the one mechanism behind resuming, many cores and clusters."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import as_user_error
from screensr.core.frame import Frame
from screensr.correction.log import Log, log_path
from screensr.jobs.frames import enlarge, prefetch
from screensr.jobs.plan import Plan, Segment
from screensr.video.reader import VideoReader
from screensr.video.writer import video_file

_PIXELS_QUEUED = 12 * 1920 * 1080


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
            prefetch(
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
        with as_user_error(folder):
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
