"""Enlarging a video in segments: the one mechanism behind resuming, many cores and clusters."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Frame, Size
from screensr.core.threads import prefetch
from screensr.jobs.corrections import CorrectionLog
from screensr.jobs.frames import Enlarger
from screensr.jobs.options import Options
from screensr.jobs.workers import Progress, Workers
from screensr.video.encoding import Encoding
from screensr.video.excerpt import Excerpt
from screensr.video.index import FrameIndex
from screensr.video.indexed import IndexedVideo
from screensr.video.join import check_container, join
from screensr.video.reader import VideoReader, warn_of_damage
from screensr.video.writer import container_for, video_file

SEGMENT_SECONDS = 15
_TASKS_PER_WORKER = 4
_MOST_ENCODERS = 4
"""Threads. More take memory, and only wait for the model."""
_BURST = 0.3
"""The share of a segment's bits that its key frame may take at once."""
_PIXELS_QUEUED = 6 * 1920 * 1080

type Segment = range
"""The numbers of its frames in the source."""


class Task(NamedTuple):
    """All that a worker needs to write some consecutive segments into `folder`."""

    source: Path
    version: tuple[int, int]
    frame_index: FrameIndex
    options: Options
    target: Path
    size: Size
    folder: Path
    segments: Sequence[Segment] = ()

    def path(self, segment: Segment) -> Path:
        return self.folder / f"{segment.start:09}.mp4"


class SegmentedVideo:
    """The enlarged copy of an excerpt, as files in `folder` that are joined into `target`."""

    def __init__(self, excerpt: Excerpt, target: Path, options: Options, folder: Path) -> None:
        video = excerpt.video
        assert video.reader
        self._excerpt, self._reader, self._target = excerpt, video.reader, target
        self._track, self._segments = options.track(video.track), _cut(excerpt)
        size = options.output_size(excerpt.size, video.path, self._track.sphere)
        source, version = video.path.absolute(), video.reader.file.version
        self._whole = Task(source, version, video.index, options, target, size, folder.absolute())
        encoding = options.encoding(target, excerpt.first.depth)
        check_container(video.reader, target, encoding.encoder, container_for(target))
        self.layout = str((encoding, size, [segment.start for segment in self._segments]))
        """Segments fit together only if this is the same."""

    def write(self, workers: Workers, progress: Progress) -> None:
        """The segments that the folder lacks."""
        is_sequential = workers.inline or self._whole.options.spec.warm_up is None
        shares = 1 if is_sequential else workers.slots() * _TASKS_PER_WORKER
        tasks, total = _divide(self._whole, self._segments, shares), len(self._excerpt.numbers)
        done = total - sum(len(segment) for task in tasks for segment in task.segments)
        progress(done, total)
        if workers.ray is None and (is_sequential or len(tasks) == 1):
            count = itertools.count(done + 1)
            for task in tasks:
                _write(task, self._excerpt, workers.threads, lambda: progress(next(count), total))
            return
        for position, damaged in workers.run(run_task, tasks, self._reader.input.check_not_stopped):
            self._reader.damaged |= damaged
            done += sum(map(len, tasks[position].segments))
            progress(done, total)

    def join(self, tag: str) -> None:
        excerpt, target = self._excerpt, self._target
        parts = [(self._whole.path(s), excerpt.time(s.start)) for s in self._segments]
        with as_user_error(self._whole.folder):
            parts = [part for part in parts if part[0].stat().st_size]
        if not parts:
            raise ScreensrError(f"{excerpt.video.path}: no frame in that stretch can be decoded")
        log = CorrectionLog(self._whole.options)
        for path, _ in parts:
            log.add_log_of(path)
        join(parts, self._reader, excerpt.span, self._track, target, tag)
        log.save_beside(target)
        if self._reader.damaged:
            warn_of_damage(excerpt.video.path)


def _cut(excerpt: Excerpt) -> list[Segment]:
    index, cuts = excerpt.video.index, [excerpt.numbers.start]
    while cuts[-1] < (stop := excerpt.numbers.stop):
        cuts.append(min(stop, index.count_before(index.time(cuts[-1]) + SEGMENT_SECONDS)))
    return [range(*pair) for pair in itertools.pairwise(cuts)]


def _divide(job: Task, segments: Sequence[Segment], shares: int) -> list[Task]:
    """The missing segments as about `shares` tasks. A longer task decodes and loads less."""
    missing = [segment for segment in segments if not job.path(segment).exists()]
    longest = math.ceil(len(missing) / shares)
    runs: list[list[Segment]] = []
    for segment in missing:
        if runs and runs[-1][-1].stop == segment.start and len(runs[-1]) < longest:
            runs[-1].append(segment)
        else:
            runs.append([segment])
    return [job._replace(segments=run) for run in runs]


def run_task(task: Task, threads: int) -> bool:
    """In a worker. Returns whether damage was met in the source."""
    options, decoders = task.options, Workers(threads=threads).decoders
    with VideoReader(task.source, decoders, options.keeps_depth(task.target)) as reader:
        reader.file.check_unchanged(task.version)
        video = IndexedVideo(task.source, index=task.frame_index, reader=reader)
        _write(
            task, Excerpt(video, options.crop, options.start, options.end), threads, lambda: None
        )
    return reader.damaged


def _write(task: Task, excerpt: Excerpt, threads: int, on_frame: Callable[[], None]) -> None:
    """A task that is run again, after its worker's death, skips the segments that are there."""
    segments = list(itertools.dropwhile(lambda s: task.path(s).exists(), task.segments))
    options, reader = task.options, excerpt.video.reader
    assert reader
    track = options.track(excerpt.video.track)
    enlarge = Enlarger(options, excerpt.first, excerpt.size, task.size, track.sphere, threads)
    encoders = threads if options.speed == "slow" else min(threads, _MOST_ENCODERS)
    depth = max(2, _PIXELS_QUEUED // (task.size.width * task.size.height))
    with closing(prefetch(_enlarged(excerpt, segments, enlarge), depth)) as large:
        for segment, pairs in itertools.groupby(large, itemgetter(0)):
            path, zero, log = (
                task.path(segment),
                excerpt.time(segment.start),
                CorrectionLog(options),
            )
            with video_file(path, _encoding(task, excerpt, segment), track, encoders) as write:
                for frame in log.watch(frame for _, frame in pairs):
                    write(replace(frame, time=frame.time - zero))
                    on_frame()
                # Before the segment counts as done.
                reader.file.check_unchanged(task.version)
                log.save_beside(path)
    reader.file.check_unchanged(task.version)
    for segment in segments:  # One whose frames were all too damaged to decode is left empty.
        with as_user_error(task.folder):
            task.path(segment).touch()


def _enlarged(
    excerpt: Excerpt, segments: Sequence[Segment], enlarge: Enlarger
) -> Iterator[tuple[Segment, Frame]]:
    """A segment's frames are the same whichever segment the job started or resumed at."""
    warm_up, position = enlarge.upscaler.spec.warm_up, excerpt.numbers.start
    for segment in segments:
        if warm_up is not None:
            enlarge.upscaler.reset()
            position = max(excerpt.numbers.start, segment.start - warm_up)
        zero = excerpt.time(segment.start)
        for frame in enlarge(excerpt.read(range(position, segment.stop))):
            if frame.time >= zero:
                yield segment, frame
        position = segment.stop


def _encoding(task: Task, excerpt: Excerpt, segment: Segment) -> Encoding:
    encoding = task.options.encoding(task.target, excerpt.first.depth)
    if task.options.bitrate is None:
        return encoding
    bits = task.options.bitrate * float(excerpt.time(segment.stop) - excerpt.time(segment.start))
    # The encoder counts frames at a constant rate, not seconds.
    seconds = float(len(segment) / excerpt.video.track.declared_rate(task.size))
    return encoding.capped((1 - _BURST) * bits / seconds, _BURST * bits)
